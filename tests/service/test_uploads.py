"""What uploads may hold."""

import pytest

from phrasewright.service.statuses import OverloadedError, TooLargeError
from phrasewright.service.web.uploads import Upload, Uploads


def test_unpacked_size_counts_and_fetched_files_give_way(monkeypatch):
    uploads = Uploads(None)
    monkeypatch.setattr(uploads, "discard", uploads._uploads.pop)
    held = [Upload("team", "a.docx", 45_000_000) for _ in range(2)]
    uploads._uploads |= {each.id: each for each in held}
    new = Upload("team", "b.docx", 1)
    with pytest.raises(TooLargeError):
        uploads._make_room(new, 150_000_000)
    with pytest.raises(OverloadedError):
        uploads._make_room(new, 30_000_000)
    held[0].download()
    uploads._make_room(new, 30_000_000)
    assert list(uploads._uploads.values()) == held[1:]
