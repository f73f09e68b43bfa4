"""The course file, and the estimate of luck."""

import numpy as np
import pytest

from brisca.errors import UsageError
from brisca.grading.course import read_course
from brisca.new_bot import write_course
from brisca.results.marks import luck_margin, worth_of
from brisca.tournament.plan import load_plan
from tests.launch.support import write

REFERENCE = '[[bot]]\nrun = "house:greedy"\nreference = true\n'
MARK = 'mark = { worth = 6, none = "50%", full = "80%" }\n'


def test_the_example_is_out_of_ten_and_is_never_overwritten(tmp_path):
    course = read_course(write_course(tmp_path), {})
    assert (worth_of(course.scales.values()), course.settings.matches) == (10, 400)
    with pytest.raises(UsageError, match="would overwrite"):
        write_course(tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (REFERENCE, "no reference with a `mark`"),
        (REFERENCE.replace("true", "false") + MARK, "reference = true"),
        (REFERENCE + "mark = 6", "three keys"),
        (REFERENCE + 'mark = { worth = 6, none = "50%" }', "three keys"),
        (REFERENCE + MARK.replace("full", "ful"), 'Did you mean "full"'),
        (REFERENCE + MARK.replace('"50%"', "0.5"), 'mark.none of bot 1 is 0.5, but .* "100%"'),
        (REFERENCE + MARK.replace('"50%"', "50%"), "percentage in quotes"),
        (REFERENCE + MARK.replace("50", "80"), "`none` must be below `full`"),
        (REFERENCE + "worth = 6", "belongs in the `mark`"),
        (REFERENCE + MARK + "[choose]\n7 = 1", "an id and a path"),
        ('schedule = "swiss"\n' + REFERENCE + MARK, "leave out `schedule`"),
        (REFERENCE.replace("house:greedy", "gone.py") + MARK, "gone cannot start"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        read_course(write(tmp_path / "course.toml", text), {})


def test_a_course_file_is_a_tournament_file_once_it_has_an_entrant(tmp_path):
    with pytest.raises(UsageError, match="brisca grade"):
        load_plan([str(write(tmp_path / "course.toml", REFERENCE + MARK))], {})
    text = f'{REFERENCE}{MARK}[[bot]]\nrun = "house:random"'
    assert len(load_plan([str(write(tmp_path / "course.toml", text))], {}).bots) == 2


def test_the_margin_of_luck_holds_about_19_times_in_20(tmp_path):
    scales = list(read_course(write_course(tmp_path), {}).scales.values())
    random, strengths = np.random.default_rng(1), (0.65, 0.6)
    marks = sum(
        np.array([scale.points(won / 400) for won in random.binomial(400, strength, 4000)])
        for scale, strength in zip(scales, strengths, strict=True)
    )
    deserved = sum(scale.points(strength) for scale, strength in zip(scales, strengths, strict=True))
    assert 0.94 < np.mean(abs(marks - deserved) <= luck_margin(scales, 400)) < 0.97
