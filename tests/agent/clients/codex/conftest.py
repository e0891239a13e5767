import json

import pytest


@pytest.fixture
def written(tmp_path):
    def write(*payloads):
        """Line n is of n seconds after the epoch, from 1."""
        rows = [
            {"timestamp": f"1970-01-01T00:00:{second:02}Z", "payload": payload}
            for second, payload in enumerate(payloads, 1)
        ]
        (tmp_path / "rollout").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return str(tmp_path / "rollout")

    return write
