"""Calls libsoliton.so as a C host does, with nothing of the Python package between."""

import ctypes

import pyarrow as pa

from perf.harness.case import BUILD

ARROW_STREAM_POINTERS = 5


class Error(ctypes.Structure):
    _fields_ = (("error_class", ctypes.c_char * 96), ("message", ctypes.c_char * 1024), ("position", ctypes.c_int64))


class CConnection:
    def __init__(self) -> None:
        self.library = ctypes.CDLL(str(BUILD / "libsoliton.so"))
        self.error = Error()
        self.handle = ctypes.c_void_p()
        self.check(self.library.soliton_open(ctypes.byref(self.handle), ctypes.byref(self.error)))

    def check(self, status: int) -> None:
        if status:
            raise RuntimeError(self.error.message.decode())

    def call(self, function: str, *arguments: object) -> None:
        self.check(getattr(self.library, function)(self.handle, *arguments, ctypes.byref(self.error)))

    def query(self, text: str) -> pa.Table:
        stream = (ctypes.c_void_p * ARROW_STREAM_POINTERS)()
        self.call("soliton_query", text.encode(), stream)
        return pa.RecordBatchReader._import_from_c(ctypes.addressof(stream)).read_all()
