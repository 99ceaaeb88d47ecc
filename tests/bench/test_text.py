"""How the tools spell a case."""

from bench.tools.text import problem_text


def test_a_problem_names_the_flags_that_are_set():
    case = {
        "tensors": {"input": {"shape": [1, 3, 9], "data": "noise"}, "output": {"shape": [1, 3, 4]}},
        "options": {"mode": "cubic", "antialias": True, "align_corners": False, "axis": 1},
    }
    assert problem_text(case) == "1x3x9 to 1x3x4, cubic, antialias"
