"""Builds Parquet files by hand, for layouts and faults that no writer at hand produces.

A Thrift struct is a dict from field id to value, with the ids of parquet.thrift.
"""

import struct

INT32, BYTE_ARRAY = 1, 6
REQUIRED, OPTIONAL, REPEATED = range(3)
UTF8, MAP, MAP_KEY_VALUE, LIST = range(4)
PLAIN, RLE, BIT_PACKED, RLE_DICTIONARY = 0, 3, 4, 8


def varint(number):
    return bytes([number & 127 | 128]) + varint(number >> 7) if number > 127 else bytes([number])


def thrift_type(value):
    return {int: 6, str: 8, bytes: 8, list: 9, dict: 12}[type(value)]


def thrift(value):
    if isinstance(value, int):
        return varint(value << 1 ^ value >> 63)
    if isinstance(value, str):
        return thrift(value.encode())
    if isinstance(value, bytes):
        return varint(len(value)) + value
    if isinstance(value, list):
        return bytes([0xF0 | thrift_type(value[0])]) + varint(len(value)) + b"".join(map(thrift, value))
    return b"".join(bytes([thrift_type(item)]) + thrift(key) + thrift(item) for key, item in value.items()) + b"\0"


def leaf(name, repetition, physical=INT32, converted=None):
    return [{1: physical, 3: repetition, 4: name} | ({} if converted is None else {6: converted})]


def group(name, repetition, *children, converted=None):
    element = {3: repetition, 4: name, 5: len(children)} | ({} if converted is None else {6: converted})
    return [element, *(node for child in children for node in child)]


def levels(*values):
    runs = b"".join(bytes([2, value]) for value in values)
    return struct.pack("<I", len(runs)) + runs


def int32s(*values):
    return struct.pack(f"<{len(values)}i", *values)


def data_page(count, body, encoding=PLAIN, level_encoding=RLE, size=None):
    fields = {1: count, 2: encoding, 3: level_encoding, 4: level_encoding}
    return thrift({1: 0, 2: size or len(body), 3: len(body), 5: fields}) + body


def dictionary_page(count, body):
    return thrift({1: 2, 2: len(body), 3: len(body), 7: {1: count, 2: PLAIN}}) + body


def write(path, field, rows, *chunks, codec=0):
    """A file of one field and one row group. Each chunk is its number of values, and its pages."""
    contents = b"PAR1"
    columns = []
    for values, pages in chunks:
        columns.append({2: 0, 3: {4: codec, 5: values, 6: len(pages), 7: len(pages), 9: len(contents)}})
        contents += pages
    footer = thrift({1: 1, 2: group("root", REQUIRED, field), 3: rows, 4: [{1: columns, 2: 0, 3: rows}]})
    path.write_bytes(contents + footer + struct.pack("<I", len(footer)) + b"PAR1")
    return {"t": path}
