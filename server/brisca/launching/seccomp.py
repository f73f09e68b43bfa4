"""The seccomp filters that take system calls away from a sandboxed process.

A filtered call never reaches the kernel. Most of them report success, because runtimes and libraries such as
the JVM and SQLite stop when a lock or a change of affinity fails.
"""

import errno
import struct
import sys
from collections.abc import Iterator, Mapping

# The kernel's AUDIT_ARCH values for x86-64, i386, AArch64, ARM, RISC-V 64, PowerPC 64 LE and s390x.
_ARCHITECTURES = (0xC000003E, 0x40000003, 0xC00000B7, 0x40000028, 0xC00000F3, 0xC0000015, 0x80000016)
# Each call's number on those architectures, in the same order. None means that the call does not exist there.
_NUMBERS = {
    "sched_setaffinity": (203, 241, 122, 241, 122, 222, 239),
    "io_uring_setup": (425, 425, 425, 425, 425, 425, 425),
    "flock": (73, 143, 32, 143, 32, 143, 143),
    "fcntl": (72, 55, 25, 55, 25, 55, 55),
    "fcntl64": (None, 221, None, 221, None, None, None),
    "inotify_add_watch": (254, 292, 27, 317, 27, 276, 285),
    "fanotify_init": (300, 338, 262, 367, 262, 323, 332),
    "utime": (132, 30, None, None, None, 30, 30),
    "utimes": (235, 271, None, 269, None, 251, 313),
    "futimesat": (261, 299, None, 326, None, 290, 292),
    "utimensat": (280, 320, 88, 348, 88, 304, 315),
    "utimensat_time64": (None, 412, None, 412, None, None, None),
    "add_key": (248, 286, 217, 309, 217, 269, 278),
    "request_key": (249, 287, 218, 310, 218, 270, 279),
    "keyctl": (250, 288, 219, 311, 219, 271, 280),
    "shmget": (29, 395, 194, 307, 194, 395, 395),
    "ipc": (None, 117, None, None, None, 117, 117),
    "memfd_secret": (447, 447, 447, None, 447, None, 447),
}
_SUCCESS = 0

# These tables give the error number that a call returns in place of doing its work.
_ALWAYS = {
    # A process must stay on its cores, and io_uring's kernel threads can be put on any core.
    "sched_setaffinity": _SUCCESS,
    "io_uring_setup": errno.ENOSYS,
    # The referee could not measure the memory that these calls allocate.
    **dict.fromkeys(("shmget", "ipc", "memfd_secret"), errno.ENOSYS),
    # The referee's session keyring is inherited by every sandbox.
    **dict.fromkeys(("add_key", "request_key", "keyctl"), errno.ENOSYS),
}
# Two processes of one entry see the same read-only files, and could pass cards to each other through the
# locks and watches on those files. They could also set the times of a device that both may write to.
_AT_PLAY = {
    "flock": _SUCCESS,
    "inotify_add_watch": _SUCCESS,
    "fanotify_init": errno.ENOSYS,
    **dict.fromkeys(("utime", "utimes", "futimesat", "utimensat", "utimensat_time64"), _SUCCESS),
}
_FCNTL_COMMANDS_AT_PLAY = {
    6: _SUCCESS,  # F_SETLK
    7: _SUCCESS,  # F_SETLKW
    13: _SUCCESS,  # F_SETLK64
    14: _SUCCESS,  # F_SETLKW64
    37: _SUCCESS,  # F_OFD_SETLK
    38: _SUCCESS,  # F_OFD_SETLKW
    1024: errno.EINVAL,  # F_SETLEASE
    1026: errno.EINVAL,  # F_NOTIFY
    1036: errno.EINVAL,  # F_SET_RW_HINT, which stores a number on the file for any process to read.
    1040: errno.EINVAL,  # F_SETDELEG, which is another kind of lease.
}

_X32_BIT = 0x40000000
_LOAD, _AND, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x54, 0x15, 0x06
_NUMBER_OFFSET, _ARCHITECTURE_OFFSET = 0, 4
_SECOND_ARGUMENT_OFFSET = 24 if sys.byteorder == "little" else 28  # The kernel reads only its low 32 bits.
_ALLOW, _ERRNO = 0x7FFF0000, 0x00050000

_Instruction = tuple[int, int, int, int]
"""A classic BPF instruction: the operation, the jump if true, the jump if false, and the operand."""


def filter_for_play() -> bytes:
    """Return the seccomp filter for a bot that is playing, in the form that bubblewrap's --seccomp reads."""
    return _compiled(_ALWAYS | _AT_PLAY, _FCNTL_COMMANDS_AT_PLAY)


def filter_for_builds() -> bytes:
    """Return the seccomp filter for a build. It allows locks and file times, which build tools rely on."""
    return _compiled(_ALWAYS, {})


def _compiled(calls: Mapping[str, int], fcntl_commands: Mapping[int, int]) -> bytes:
    program = [(_LOAD, 0, 0, _ARCHITECTURE_OFFSET)]
    for column, architecture in enumerate(_ARCHITECTURES):
        numbers = {name: number for name, row in _NUMBERS.items() if (number := row[column]) is not None}
        block = [(_LOAD, 0, 0, _NUMBER_OFFSET), (_AND, 0, 0, 0xFFFFFFFF ^ _X32_BIT)]
        block += _answers({numbers[name]: error for name, error in calls.items() if name in numbers})
        by_command = [
            (_LOAD, 0, 0, _SECOND_ARGUMENT_OFFSET),
            *_answers(fcntl_commands),
            (_RETURN, 0, 0, _ALLOW),
        ]
        for name in ("fcntl", "fcntl64"):
            if name in numbers:
                block += _if_equal(numbers[name], by_command)
        program += _if_equal(architecture, [*block, (_RETURN, 0, 0, _ALLOW)])
    program.append((_RETURN, 0, 0, _ERRNO | errno.ENOSYS))  # An unknown architecture would escape the filter.
    return b"".join(struct.pack("=HBBI", *instruction) for instruction in program)


def _answers(errors: Mapping[int, int]) -> Iterator[_Instruction]:
    """Yield BPF instructions that compare the accumulator with each key of `errors`.

    On a match, the instructions skip the system call and make it return that key's error number, where 0
    means success.
    """
    for value, error in errors.items():
        yield from _if_equal(value, [(_RETURN, 0, 0, _ERRNO | error)])


def _if_equal(value: int, block: list[_Instruction]) -> list[_Instruction]:
    return [(_JUMP_IF_EQUAL, 0, len(block), value), *block]
