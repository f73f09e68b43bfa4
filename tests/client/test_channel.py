import pytest

from brisca.client.channel import Endpoint, open_channel
from brisca.errors import UsageError


def read(**values):
    values = {"ADDRESS": "localhost:1", "TOKEN": "t"} | values
    return Endpoint.from_environment({f"BRISCA_{name}": value for name, value in values.items()})


def test_pasted_values_lose_their_line_endings():
    assert read(ADDRESS=" [::1]:5\n", TOKEN="\ufeffabc\r\n", TLS="1") == Endpoint("[::1]:5", "abc", tls=True)


def test_the_token_is_never_shown():
    assert "hunter2" not in repr(read(TOKEN="hunter2"))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"ADDRESS": ""}, "BRISCA_ADDRESS is not set"),
        ({"ADDRESS": "localhost"}, "HOST:PORT"),
        ({"ADDRESS": "https://example.invalid:443"}, "HOST:PORT"),
        ({"ADDRESS": "localhost:70000"}, "HOST:PORT"),
        ({"TOKEN": ""}, "BRISCA_TOKEN is not set"),
        ({"TOKEN": "“abc”"}, "copy it again"),
        ({"TLS": "maybe"}, "1 or 0"),
    ],
)
def test_a_bad_setting_is_named(values, message):
    with pytest.raises(UsageError, match=message):
        read(**values)


def test_a_bad_ca_file_is_named(tmp_path):
    with pytest.raises(UsageError, match="cannot read the CA file"):
        open_channel(read(CA=str(tmp_path / "absent.pem")))
    with pytest.raises(UsageError, match="holds no certificate"):
        (tmp_path / "empty.pem").touch()
        open_channel(read(CA=str(tmp_path / "empty.pem")))


def test_only_this_machine_is_local():
    assert all(Endpoint(each, "t").local for each in ("localhost:1", "127.0.0.2:1", "[::1]:1", "unix:/s"))
    assert not any(Endpoint(each, "t").local for each in ("localhost.invalid:1", "192.0.2.1:1"))
