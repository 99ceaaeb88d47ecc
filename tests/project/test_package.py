"""The check that keeps an archive from lacking a release architecture."""

import subprocess

from ci.package import IMAGES, list_images, missing_images


def test_a_build_for_some_architectures_lacks_the_others(tmp_path):
    (tmp_path / "unit.cu").write_text("__global__ void kernel() {}")
    targets = ["-gencode=arch=compute_90,code=sm_90", "-gencode=arch=compute_120,code=compute_120"]
    subprocess.check_call(["nvcc", "--fatbin", *targets, "unit.cu"], cwd=tmp_path)
    missing = missing_images(list_images(tmp_path / "unit.fatbin"))
    assert set(IMAGES) - set(missing) == {"sm_90.cubin", "sm_120.ptx"}


def test_every_unit_must_have_every_image():
    lines = [f"file: library.{unit}.{image}" for unit in (1, 2) for image in IMAGES]
    assert missing_images("\n".join(lines)) == []
    assert missing_images("\n".join(lines[1:])) == ["sm_75.cubin"]
    assert missing_images("") == list(IMAGES)
