"""Classes of the `protobuf` package, made from a table of their fields."""

from __future__ import annotations

from typing import Any, NamedTuple

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

_Field = descriptor_pb2.FieldDescriptorProto


class Field(NamedTuple):
    """`kind` is a scalar type as a `.proto` file spells it, or the name of a message or an enumeration."""

    number: int
    name: str
    kind: str
    default: str | None = None
    repeated: bool = False


def message_classes(
    module: str, messages: dict[str, list[Field]], enumerations: dict[str, tuple[str, ...]]
) -> dict[str, Any]:
    """The classes by name. One inside another is named `Outer.Inner`, and an enumeration counts from 1."""
    file = descriptor_pb2.FileDescriptorProto(name=f"{module}.proto", package="sentencepiece")
    described: dict[str, Any] = {}
    for path, fields in messages.items():
        outer, _, name = path.rpartition(".")
        described[path] = (described[outer].nested_type if outer else file.message_type).add(name=name)
        for field in fields:
            label = _Field.LABEL_REPEATED if field.repeated else _Field.LABEL_OPTIONAL
            entry = described[path].field.add(
                name=field.name, number=field.number, label=label, default_value=field.default
            )
            if field.kind in messages or field.kind in enumerations:
                entry.type_name = f".{file.package}.{field.kind}"
            else:
                entry.type = _Field.Type.Value(f"TYPE_{field.kind.upper()}")
    for path, values in enumerations.items():
        outer, _, name = path.rpartition(".")
        enumeration = described[outer].enum_type.add(name=name)
        for number, value in enumerate(values, 1):
            enumeration.value.add(name=value, number=number)

    pool = descriptor_pool.DescriptorPool()  # of its own, so that the original's classes can be loaded beside these
    pool.AddSerializedFile(file.SerializeToString())
    classes = {
        path: message_factory.GetMessageClass(pool.FindMessageTypeByName(f"{file.package}.{path}")) for path in messages
    }
    for path, made in classes.items():
        made.__module__, made.__qualname__ = module, path  # for pickle
    return classes
