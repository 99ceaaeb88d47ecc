import math

import numpy as np
import pytest
import torch

import millrace
import oracles

INF, NAN = math.inf, math.nan
FLOATS = [torch.float16, torch.bfloat16, torch.float32, torch.float64]
SHAPES = [
    ((1,), 0),
    ((70_001,), 0),
    ((300, 48), 1),
    ((300, 48), 0),
    ((9000, 3), 0),
    ((3, 700, 70), 1),
    ((2, 3, 4, 5), -2),
]


def assert_equal(got, wanted):
    wanted = torch.as_tensor(wanted, dtype=got.dtype)
    torch.testing.assert_close(got.cpu(), wanted.cpu(), rtol=0, atol=0, equal_nan=True)


def oracle(x, axis, combine, exclusive=False, reverse=False):
    x = x.cpu().double()
    if reverse:
        return oracle(x.flip(axis), axis, combine, exclusive).flip(axis)
    result = torch.from_numpy(oracles.accumulate(x.numpy(), combine, axis, extended=True))
    if exclusive:
        result = result.roll(1, axis)
        result.select(axis, 0).fill_(oracles.identity(combine, np.dtype(float)))
    return result


def test_two_rows_of_1025_ones(device):
    got = millrace.scan(torch.ones(2, 1025, device=device))
    assert_equal(got, torch.arange(1, 1026).expand(2, -1))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_halves_accumulate_in_f32_and_round_once(device, dtype):
    got = millrace.scan(torch.ones(4096, dtype=dtype, device=device))
    assert got[-1] == 4096
    assert_equal(got, torch.arange(1, 4097).to(dtype))


def test_f32_ones_keep_counting_past_2_to_the_24(device):
    length = 2**24 + 100_000
    got = millrace.scan(torch.ones(length, device=device))[-200_000:].cpu().double()
    wanted = torch.arange(length - 199_999, length + 1)
    assert (got - wanted).abs().max() <= 2  # one unit in the last place


@pytest.mark.parametrize("dtype", FLOATS)
def test_logsumexp_of_infinities(device, dtype):
    def scanned(*values):
        return millrace.scan(torch.tensor(values, dtype=dtype, device=device), combine="logsumexp")

    torch.testing.assert_close(
        scanned(0, -INF, -INF, 0).cpu(), torch.tensor([0, 0, 0, math.log(2)], dtype=dtype)
    )
    assert_equal(scanned(-INF, -INF, 3), [-INF, -INF, 3])
    assert_equal(scanned(1, INF, INF, -INF, 2), [1, INF, INF, INF, INF])
    assert_equal(scanned(1, NAN, INF, -INF, 2), [1, NAN, NAN, NAN, NAN])
    assert_equal(scanned(NAN, 1), [NAN, NAN])


def test_logsumexp_keeps_small_terms_and_never_overflows(device):
    x = torch.tensor([[0.0, -20.0], [1e30, 1e30], [-3e38, 3e38]], device=device)
    got = millrace.scan(x, combine="logsumexp")
    torch.testing.assert_close(got.cpu(), oracle(x, 1, "logsumexp").float(), rtol=1e-6, atol=0)


def test_indices_take_the_last_tie(device):
    x = torch.tensor([1.0, 3, 3, 2, 3], device=device)
    assert_equal(millrace.scan(x, combine="max", indices=True)[1], [0, 1, 2, 2, 4])
    assert_equal(millrace.scan(x, combine="max", indices=True, reverse=True)[1], [1, 1, 2, 4, 4])
    assert_equal(millrace.scan(x, combine="max", indices=True, exclusive=True)[1], [-1, 0, 1, 2, 2])
    assert_equal(millrace.scan(x, combine="max", indices=True, initial=3)[1], [-1, 1, 2, 2, 4])


@pytest.mark.parametrize(
    ("combine", "peer"),
    [("sum", torch.cumsum), ("prod", torch.cumprod), ("logsumexp", torch.logcumsumexp)],
)
def test_floats_match_pytorch(device, combine, peer):
    x = torch.rand(7, 300, 5, device=device) + 0.5
    for axis in range(3):
        torch.testing.assert_close(
            millrace.scan(x, axis, combine=combine),
            peer(x.cpu(), axis).to(device),
            rtol=2e-5,
            atol=0,
        )


def test_integers_wrap_unless_the_result_is_wider(device):
    x = torch.tensor([2**31 - 1, 1], dtype=torch.int32, device=device)
    assert millrace.scan(x).tolist() == [2**31 - 1, -(2**31)]
    assert millrace.scan(x, dtype=torch.int64).tolist() == [2**31 - 1, 2**31]


def test_reverse(device):
    x = torch.tensor([1, 2, 4], device=device)
    assert_equal(millrace.scan(x, reverse=True), [7, 6, 4])
    assert_equal(millrace.scan(x, reverse=True, exclusive=True), [6, 4, 0])


@pytest.mark.parametrize(("shape", "axis"), SHAPES)
def test_reverse_is_flip_scan_flip_to_the_bit(device, shape, axis):
    x = torch.randn(shape, device=device)
    assert_equal(millrace.scan(x, axis, reverse=True), millrace.scan(x.flip(axis), axis).flip(axis))


def test_ten_million_values_give_the_same_bits_twice(device):
    x = torch.randn(10_000_000, device=device)
    first = millrace.scan(x)
    assert torch.equal(first, millrace.scan(x))
    assert torch.equal(first, millrace.scan(x, threads=1))
    assert torch.equal(first, millrace.scan(x, threads=5))


@pytest.mark.parametrize("combine", oracles.UFUNCS)
@pytest.mark.parametrize("shape", [(300_000,), (9000, 40)])
def test_nans_have_the_same_bits_at_any_thread_count(combine, shape):
    x = np.random.default_rng(0).choice(np.float32([1] * 96 + [NAN, -NAN, INF, -INF]), shape)
    one, five = (millrace.scan(x, 0, combine=combine, final=True, threads=n) for n in (1, 5))
    assert all(a.tobytes() == b.tobytes() for a, b in zip(one, five, strict=True))


@pytest.mark.gpu
@pytest.mark.huge
def test_29_rows_of_150_million_ones():
    x = torch.ones(29, 150_000_000, dtype=torch.int32, device="cuda")
    millrace.scan(x, out=x)
    wanted = torch.arange(1, 150_000_001, dtype=torch.int32, device="cuda")
    assert all(torch.equal(row, wanted) for row in x)


@pytest.mark.parametrize("combine", oracles.UFUNCS)
@pytest.mark.parametrize("reverse", [False, True])
def test_chunks_chain_through_initial_and_final(device, combine, reverse):
    x = torch.exp(torch.randn(3, 5000, 4, dtype=torch.float64, device=device) / 64)
    got = torch.empty_like(x)
    spans = [slice(0, 1), slice(1, 1), slice(1, 3000), slice(3000, 5000)]
    total = None
    for span in reversed(spans) if reverse else spans:
        options = {"combine": combine, "reverse": reverse, "exclusive": True, "initial": total}
        got[:, span], total = millrace.scan(x[:, span], 1, final=True, **options)
    torch.testing.assert_close(got.cpu(), oracle(x, 1, combine, True, reverse), rtol=1e-12, atol=0)
    torch.testing.assert_close(total.cpu(), oracle(x, 1, combine)[:, -1], rtol=1e-12, atol=0)


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_views_and_in_place(device, axis):
    base = torch.randint(-9, 9, (40, 300, 50), device=device)
    for view in (lambda x: x.permute(2, 0, 1), lambda x: x[1:, ::2, 3:], lambda x: x[..., 1::7]):
        wanted = view(base).cumsum(axis)
        assert_equal(millrace.scan(view(base), axis), wanted)
        got, whole = base.clone(), base.clone()
        millrace.scan(view(got), axis, out=view(got))
        view(whole).copy_(wanted)
        assert_equal(got, whole)


def test_bad_calls_are_refused(device):
    x = torch.ones(4, 5, dtype=torch.int32, device=device)
    for options, status, words in [
        ({"axis": 2}, 2, "axis"),
        ({"indices": True}, 2, "min or max"),
        ({"combine": "logsumexp"}, 3, "logsumexp"),
    ]:
        with pytest.raises(millrace.Error, match=words) as caught:
            millrace.scan(x, **options)
        assert caught.value.status == status
    with pytest.raises(millrace.Error, match="must not overlap") as caught:
        millrace.scan(x[:-1], out=x[1:])
    assert caught.value.status == 2
    assert (x == 1).all()
