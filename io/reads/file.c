/* Opening files and reading them synchronously. */
#include "io/reads/file.h"

#include "core/fault.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

static int64_t nanos_of(struct timespec time) {
    return (int64_t)((uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_nsec);
}

void sol_input_open(SolInputFile *file, const char *path) {
    sol_input_close(file);
    int descriptor;
    do {
        /* O_NONBLOCK keeps a named pipe from hanging the open. */
        descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    } while (descriptor < 0 && errno == EINTR);
    if (descriptor < 0 && errno == ENOENT)
        sol_raise("FAILED_READ_FILE.FILE_NOT_EXIST", "File %s does not exist.", path);
    if (descriptor < 0)
        sol_raise_errno(errno, "Cannot open %s", path);
    *file = (SolInputFile){.path = path, .descriptor = descriptor, .is_open = true};

    struct stat status;
    if (fstat(descriptor, &status) || fcntl(descriptor, F_SETFL, 0))
        sol_raise_errno(errno, "Cannot open %s", path);
    if (!S_ISREG(status.st_mode))
        sol_raise(SOL_IO_ERROR, "%s is not a regular file.", path);
    file->identity = (SolFileIdentity){status.st_dev, status.st_ino, (uint64_t)status.st_size, nanos_of(status.st_mtim),
                                       nanos_of(status.st_ctim)};
}

void sol_input_close(void *file) {
    SolInputFile *input = file;
    if (input->is_open)
        close(input->descriptor);
    input->is_open = false;
}

void sol_input_read(const SolInputFile *file, uint64_t offset, void *target, size_t size) {
    if (sol_fault_due(SOL_FAULT_READ))
        sol_raise_errno(EIO, "Cannot read %s", file->path);
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(file->descriptor, (char *)target + done, size - done, (off_t)(offset + done));
        if (got > 0)
            done += (size_t)got;
        else if (got == 0)
            sol_raise(SOL_IO_ERROR, "%s became shorter while it was being read.", file->path);
        else if (errno != EINTR && errno != EAGAIN)
            sol_raise_errno(errno, "Cannot read %s", file->path);
    }
}

bool sol_input_read_probing(const SolInputFile *file, uint64_t offset, void *target, size_t size) {
    struct iovec buffer = {target, size};
    ssize_t got = preadv2(file->descriptor, &buffer, 1, (off_t)offset, RWF_NOWAIT);
    /* Any other error, such as that of a file system which cannot tell, is left to the plain read. */
    bool waits = got < 0 ? errno == EAGAIN : (size_t)got < size;
    size_t done = got < 0 ? 0 : (size_t)got;
    sol_input_read(file, offset + done, (char *)target + done, size - done);
    return waits;
}

void sol_input_advise(const SolInputFile *file, uint64_t offset, uint64_t size) {
    /* The system cuts a longer hint down to the device's read-ahead size. */
    enum { PIECE_SIZE = 512 << 10 };
    for (uint64_t done = 0; done < size; done += PIECE_SIZE)
        posix_fadvise(file->descriptor, (off_t)(offset + done), (off_t)SOL_MIN(size - done, PIECE_SIZE),
                      POSIX_FADV_WILLNEED);
}
