import pytest

from core.inference import augmentation


@pytest.fixture(params=["resampling first", "data augmentation"])
def either_route(request, monkeypatch):
    if request.param == "data augmentation":
        monkeypatch.setattr(augmentation, "resample_joint", lambda *_: None)
