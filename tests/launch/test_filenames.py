import os
import subprocess
import sys
from pathlib import PurePosixPath, PureWindowsPath

from hypothesis import example, given, settings
from hypothesis import strategies as st

from brisca.filenames import safe_file_name

names = st.text(st.sampled_from("./\\:% 2Eañ\0\U0001f0a1") | st.characters(), max_size=64)


@settings(derandomize=True, deadline=None)
@given(names, names)
@example("\U0001f0a1" * 64, "\U0001f0a1" * 63 + "a")
@example("..", "%2E%2E")
@example("", "C:")
def test_names_give_distinct_plain_files(one, other):
    safe = safe_file_name(one)
    assert PurePosixPath(safe).name == PureWindowsPath(safe).name == safe
    assert safe[0] != "."
    assert "\0" not in safe
    assert len(f"{safe}.seat0-100.log".encode()) <= 255
    assert (safe == safe_file_name(other)) == (one == other)


def test_a_name_makes_a_file_where_the_locale_is_ascii(tmp_path):
    source = r"from brisca.filenames import safe_file_name; open(safe_file_name('Re\xeb'), 'w').close()"
    env = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run([sys.executable, "-c", source], cwd=tmp_path, env=env, check=True)
    assert len(list(tmp_path.iterdir())) == 1
