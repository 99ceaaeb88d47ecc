"""The generator: its output is current, and a mistake in the spec is found by file and line."""

import re
import shutil

import pytest

from codegen import tree
from codegen.emit import emit_all
from codegen.load import load
from codegen.render import BANNER
from codegen.source import SpecError


@pytest.fixture
def spec(tmp_path):
    return shutil.copytree(tree.ROOT / "spec", tmp_path / "spec")


def replace(file, old, new):
    """Returns the number of the line that changed."""
    text = file.read_text()
    file.write_text(text.replace(old, new, 1))
    return text[: text.index(old)].count("\n") + 1


def test_committed_output_is_current():
    assert tree.stale(tree.ROOT, tree.formatted(emit_all(tree.ROOT / "spec"))) == []


def test_missing_changed_and_orphaned_files_are_stale(tmp_path):
    wanted = {f"generated/{name}.h": f"// {BANNER}\n" for name in ("kept", "edited", "missing")}
    tree.update(tmp_path, wanted, wanted)
    (tmp_path / "generated/missing.h").rename(tmp_path / "generated/orphan.h")
    (tmp_path / "generated/edited.h").write_text("int x;\n")
    (tmp_path / "generated/by_hand.h").write_text("int y;\n")
    stale = tree.stale(tmp_path, wanted)
    assert stale == ["generated/edited.h", "generated/missing.h", "generated/orphan.h"]
    tree.update(tmp_path, wanted, stale)
    assert tree.stale(tmp_path, wanted) == []
    assert (tmp_path / "generated/by_hand.h").exists()


def test_a_dtype_is_one_line(spec):
    replace(spec / "ops/scan.yaml", "[f32, f64, i32, i64, u32]", "[f32, f64, i32, i64, u32, u64]")
    outputs = {output.path: output.text for output in emit_all(spec)}
    assert "(run_cuda, Scan, u64, u64)" in outputs["generated/scan/scan_u64.cu"]
    assert "(run_cpu, Scan, u64, u64)" in outputs["generated/scan/scan_cpu.cpp"]


def test_a_keyword_of_one_binding_is_escaped_there(spec):
    replace(spec / "ops/scan.yaml", "exclusive: {", "macro: {")
    outputs = {output.path: output.text for output in emit_all(spec)}
    assert 'var"macro"::' in outputs["bindings/julia/src/generated/raw.jl"]
    assert "pub macro_:" in outputs["bindings/rust/millrace-sys/src/lib.rs"]


def test_every_rust_struct_that_grows_is_non_exhaustive_and_hides_its_padding() -> None:
    text = (tree.ROOT / "bindings/rust/millrace-sys/src/lib.rs").read_text()
    marked = re.findall(r"#\[non_exhaustive]\n(?:#.*\n)*pub struct millrace_(\w+)", text)
    assert marked == [each.name for each in load(tree.ROOT / "spec").structs if each.growing]
    assert set(re.findall(r"(pub )?padding\d+: u32", text)) == {""}


def test_every_rust_trait_is_sealed() -> None:
    sources = (tree.ROOT / "bindings/rust/millrace/src").rglob("*.rs")
    traits = [line for file in sources for line in re.findall("pub trait (.*)", file.read_text())]
    unsealed = {line for line in traits if not re.search(r": (Sealed|Buffer)\b", line)}
    assert unsealed == {"Sealed {}"}


@pytest.mark.parametrize(
    ("name", "old", "new", "problem"),
    [
        ("ops/scan.yaml", "[f32, f64, i32,", "[f32, f65, i32,", "unknown dtype 'f65'"),
        ("ops/scan.yaml", "direction: in,", "direction: up,", "'up' is not one of"),
        ("ops/scan.yaml", "instantiate:", "instantiates:", "'instantiates' was unexpected"),
        ("ops/scan.yaml", "instantiate: [T, Out]", "instantiate: [Total]", "required tensor"),
        ("ops/scan.yaml", '"*inner"]', '"*iner"]', "'iner' is not declared"),
        ("ops/scan.yaml", ", B, ", ", B-1, ", "none of a number"),
        ("ops/scan.yaml", "prod: {value: 1", "prod: {value: 0", "as 'sum' does"),
        ("ops/scan.yaml", "prod: {", "sum: {", "'sum' is given twice"),
        ("ops/scan.yaml", "type: combine", "type: combiner", "unknown type 'combiner'"),
        ("ops/scan.yaml", "of: input", "of: image", "unknown tensor 'image'"),
        ("ops/scan.yaml", "no_device]", "no_gpu]", "unknown status 'no_gpu'"),
        ("ops/scan.yaml", "{T: i32, Out: i64,", "{T: i32,", "no dtype for 'Out'"),
        ("ops/scan.yaml", "exclusive: {", "Exclusive: {", "does not match"),
        ("ops/scan.yaml", "exclusive: {type: bool", "exclusive: {type: f64", "padding before"),
        ("ops/scan.yaml", "exclusive: {", "default: {", "reserved word"),
        ("ops/scan.yaml", "exclusive: {", "struct: {", "reserved word"),
        ("ops/scan.yaml", "initial: {", "self: {", "reserved word"),
        ("ops/scan.yaml", "prod: {value: 1", "prod: {value: 1.0", "must be an integer"),
        ("ops/scan.yaml", "doc: The operator of a scan.", "doc: 2026-13-01", "month"),
        ("ops/scan.yaml", "sizes: {outer: [], ", "sizes: {", "no size is given for 'outer'"),
        ("ops/permute.yaml", "axis: {type: axis, of: input", "axis: {type: axis", "with 'of'"),
        ("ops/resize.yaml", "gradient: resize_backward", "gradient: undo", "unknown op 'undo'"),
        ("ops/resize.yaml", "C: 32,", "K: 32,", "'K' is none of"),
        ("ops/sample.yaml", "    doc: Reads", "\tdoc: Reads", "cannot start any token"),
        ("library.yaml", "byte_offset: {type: u64", "byte_offset: {type: u32", "padding after"),
        ("baracuda.yaml", "dtypes: [i32, i64]", "dtypes: [i32, f32]", "dtype of bincount 'f32'"),
    ],
)
def test_a_mistake_is_reported_by_file_and_line(spec, name, old, new, problem):
    line = replace(spec / name, old, new)
    with pytest.raises(SpecError) as caught:
        load(spec)
    assert str(caught.value).startswith(f"{spec / name}:{line}: ")
    assert problem in str(caught.value)


def test_a_byte_order_mark_and_crlf_change_nothing(spec):
    before = load(spec)
    for file in (*spec.rglob("*.yaml"), spec / "schema.json"):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert load(spec) == before


ALIAS_BOMB = "a0: &a0 [1]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(25))


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"", "is empty"),
        (b"ops:\n  scan: {doc: [", "while parsing"),
        (b"ops: \xff", "not UTF-8"),
        (b"ops: \x00", "special characters"),
        (b"#" * (2**20 + 1), "larger than"),
        (b"[" * 40 + b"]" * 40, "nested more than"),
        (b"[" * 2000, "nested more than"),
        (b"ops: &a [*a]", "nested more than"),
        (ALIAS_BOMB.encode(), "expands to over"),
    ],
    ids=range(9),
)
def test_a_broken_file_is_named_with_its_cause(spec, content, problem):
    (spec / "ops/scan.yaml").write_bytes(content)
    with pytest.raises(SpecError, match=rf"scan\.yaml:\d+: .*{problem}"):
        load(spec)


@pytest.mark.parametrize("family", ["double", "core", "prefix-sum", "Scan"])
def test_a_file_must_have_a_name_that_a_family_can_take(spec, family):
    (spec / "ops/scan.yaml").rename(spec / f"ops/{family}.yaml")
    with pytest.raises(SpecError, match=rf"{family}\.yaml:\d+: .*cannot name a family"):
        load(spec)
