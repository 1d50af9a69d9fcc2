"""What every section of the config shares."""

from collections.abc import Collection
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from abc_netid.checks import plain_name
from abc_netid.errors import unknown


class KeyProblem(ValueError):
    """A mistake at `key` of the section being checked, so that the message can give its line."""

    def __init__(self, key: Any, message: str):
        super().__init__(message)
        self.key = key


class Section(BaseModel):
    """A mapping whose keys are all known. A key with no value takes its default."""

    model_config = ConfigDict(frozen=True, arbitrary_types_allowed=True, allow_inf_nan=False)

    @classmethod
    def _keys_by_section(cls) -> dict[str, Collection[str]]:
        fields = cls.model_fields.items()
        return {name: getattr(own.annotation, "model_fields", ()) for name, own in fields}

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        known: dict[str, Any] = {}
        for key, value in given.items():
            name = plain_name(key)
            if name not in cls.model_fields:
                for section, keys in cls._keys_by_section().items():
                    if name in keys:
                        raise KeyProblem(key, f"this unknown key belongs in {section}")
                raise KeyProblem(key, unknown("key", key, cls.model_fields))
            if name in known:
                raise KeyProblem(key, "this key is given twice")
            known[name] = value
        return {name: value for name, value in known.items() if value is not None}
