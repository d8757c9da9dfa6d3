#include "output.h"

#include "identities.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

int stream_sink(void *stream, const char *data, size_t size)
{
    return fwrite(data, 1, size, stream) == size ? 0 : -1;
}

static bool complain_of_errno(const char *name)
{
    complain("cannot write %s: %s", name, strerror(errno));
    return false;
}

int finish_standard_output(void)
{
    bool written = (fflush(stdout) == 0 && !ferror(stdout)) || complain_of_errno("standard output");
    return written ? EXIT_CLEAN : EXIT_TROUBLE;
}

typedef struct job {
    invocation *call;
    const char *name;
    output_writer *write;
    void *subject;
} job;

typedef struct destination {
    FILE *stream;
    int failure; /* errno */
} destination;

static int destination_sink(void *user, const char *data, size_t size)
{
    destination *to = user;
    if (stream_sink(to->stream, data, size) != 0)
        to->failure = errno;
    return to->failure;
}

static bool write_stream(const job *work, FILE *stream)
{
    destination to = {stream, 0};
    waitless_status status = work->write(work->call, work->subject, destination_sink, &to);
    errno = to.failure;
    if (to.failure || fflush(stream) != 0)
        return complain_of_errno(work->name);
    return succeeded(work->call->context, status);
}

static bool write_and_close(const job *work, FILE *stream, bool to_disk)
{
    if (!stream)
        return complain_of_errno(work->name);
    bool written = write_stream(work, stream);
    if (written && to_disk && fsync(fileno(stream)) != 0)
        written = complain_of_errno(work->name);
    if (fclose(stream) != 0 && written)
        written = complain_of_errno(work->name);
    return written;
}

/* Only root can give a file away, so failing to keep the owner is not an error. */
static bool copy_permissions(int descriptor, const struct stat *old)
{
    if (old)
        return (fchown(descriptor, old->st_uid, old->st_gid) == 0 || errno == EPERM) &&
               fchmod(descriptor, old->st_mode & ALLPERMS) == 0;
    mode_t mask = umask(0);
    umask(mask);
    return fchmod(descriptor, DEFFILEMODE & ~mask) == 0;
}

static bool copy_contents(int from, int to)
{
    struct stat source;
    if (fstat(from, &source) != 0)
        return false;
    /* Take the room first, so that a full disk leaves the old contents as they are. */
    errno = source.st_size ? posix_fallocate(to, 0, source.st_size) : 0;
    if (errno)
        return false;
    for (off_t done = 0; done < source.st_size;)
        if (sendfile(to, from, &done, (size_t)(source.st_size - done)) <= 0)
            return false;
    return ftruncate(to, source.st_size) == 0 && fsync(to) == 0;
}

/* Renaming would give the new contents to just one of a file's hard links, so they are copied in.
 * That is not one step, and so the temporary file stays if it fails. */
static bool copy_through_links(const char *temporary, const char *path)
{
    int from = open(temporary, O_RDONLY | O_CLOEXEC), to = open(path, O_WRONLY | O_CLOEXEC);
    bool copied = from >= 0 && to >= 0 && copy_contents(from, to);
    if (copied)
        unlink(temporary);
    else
        complain("cannot write %s: %s; its new contents are in %s", path, strerror(errno),
                 temporary);
    if (from >= 0)
        close(from);
    if (to >= 0)
        close(to);
    return copied;
}

static bool replace_file(const job *work, const char *path, const struct stat *old)
{
    char directory[PATH_MAX], temporary[PATH_MAX + 32];
    (void)snprintf(directory, sizeof directory, "%s", path);
    (void)snprintf(temporary, sizeof temporary, "%s/.waitless-XXXXXX", dirname(directory));
    int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0)
        return complain_of_errno(work->name);
    bool written = copy_permissions(descriptor, old) || complain_of_errno(work->name);
    if (written)
        written = write_and_close(work, fdopen(descriptor, "wb"), true);
    else
        close(descriptor);
    if (written && old && old->st_nlink > 1)
        return copy_through_links(temporary, path);
    written = written && (rename(temporary, path) == 0 || complain_of_errno(work->name));
    if (!written)
        unlink(temporary);
    return written;
}

/* An interrupt waits until the temporary file is gone, one way or the other. */
static bool replace_uninterrupted(const job *work, const char *path, const struct stat *old)
{
    sigset_t interrupts, before;
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGINT);
    sigaddset(&interrupts, SIGTERM);
    sigaddset(&interrupts, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &interrupts, &before);
    bool written = replace_file(work, path, old);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return written;
}

static bool is_standard_output(const struct stat *file)
{
    struct stat output;
    return fstat(STDOUT_FILENO, &output) == 0 && is_same_file(&output, file);
}

static bool write_to(invocation *call, const char *path, output_writer *write, void *subject)
{
    job work = {call, path, write, subject};
    struct stat old;
    bool exists = path && stat(path, &old) == 0;
    if (!path || strcmp(path, "-") == 0 || (exists && is_standard_output(&old))) {
        work.name = "standard output";
        return write_stream(&work, stdout);
    }
    if (!exists)
        return replace_uninterrupted(&work, path, NULL);
    if (!S_ISREG(old.st_mode))
        return write_and_close(&work, fopen(path, "wbe"), false);
    /* Follow a link, so that it stays one; and respect a file that may not be written. */
    char real[PATH_MAX];
    if (!realpath(path, real) || access(real, W_OK) != 0)
        return complain_of_errno(path);
    return replace_uninterrupted(&work, real, &old);
}

bool write_output(invocation *call, const char *path, output_writer *write, void *subject)
{
    return may_write_report(call, path) && write_to(call, path, write, subject);
}

bool rewrite_file(invocation *call, const char *path, output_writer *write, void *subject)
{
    return write_to(call, path, write, subject);
}

bool write_code(invocation *call, const char *path, bool is_object, output_writer *write,
                void *subject)
{
    return may_write_code(call, path, is_object) && write_to(call, path, write, subject);
}
