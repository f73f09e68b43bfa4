import subprocess

import pytest

from brisca.config.options import Listening
from brisca.errors import UsageError
from brisca.referee.listening import check_listening


def listening_with(folder, kind):
    key, cert = str(folder / "key.pem"), str(folder / "cert.pem")
    new_key = ["ec", "-pkeyopt", f"ec_paramgen_curve:{kind}"] if kind.startswith("P-") else [kind]
    words = ["openssl", "req", "-x509", "-nodes", "-subj", "/CN=localhost", "-keyout", key, "-out", cert]
    subprocess.run([*words, "-newkey", *new_key], check=True, capture_output=True)
    return Listening(tls_cert=cert, tls_key=key)


@pytest.mark.parametrize("kind", ["rsa:2048", "P-256", "P-384"])
def test_the_usual_keys_are_accepted(tmp_path, kind):
    assert check_listening(listening_with(tmp_path, kind)) is None


@pytest.mark.parametrize("kind", ["ed25519", "ed448", "P-521", "rsa-pss"])
def test_a_key_with_which_no_python_bot_could_connect_is_refused(tmp_path, kind):
    with pytest.raises(UsageError, match="one of these: RSA, P-256, P-384"):
        check_listening(listening_with(tmp_path, kind))
