#include "core/output_file.h"

#include "core/number.h"
#include "core/path.h"

#include <voxweld/io.h>

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct vw_output {
    FILE *file;
    int error_number; /* of the first failure */
    vw_path path;
    vw_path temporary; /* empty for a stream */
};

/* Returns zero or an errno. The name may be taken by what a killed process left behind. */
static int create_temporary(vw_output *output)
{
    static atomic_uint serial;
    do {
        const int length = snprintf(output->temporary.text, sizeof output->temporary.text,
                                    "%s.%d-%u.tmp", output->path.text, (int)getpid(), serial++);
        if ((size_t)length >= sizeof output->temporary.text)
            return ENAMETOOLONG;
        output->file = fopen(output->temporary.text, "wbxe");
    } while (!output->file && errno == EEXIST);
    return output->file ? 0 : errno;
}

/* A pipe, a device, or the file that a shell has opened as the standard output. */
static bool is_stream(const struct stat *file)
{
    struct stat standard;
    if (!S_ISREG(file->st_mode))
        return !S_ISDIR(file->st_mode);
    return fstat(STDOUT_FILENO, &standard) == 0 && standard.st_dev == file->st_dev &&
           standard.st_ino == file->st_ino;
}

/* Returns zero or an errno. What is already there keeps its kind, its link and its permissions. */
static int open_file(vw_output *output)
{
    struct stat earlier;
    if (stat(output->path.text, &earlier) != 0)
        return create_temporary(output);
    if (is_stream(&earlier)) {
        output->file = fopen(output->path.text, "abe");
        return output->file ? 0 : errno;
    }
    char target[PATH_MAX];
    struct stat link;
    if (lstat(output->path.text, &link) == 0 && S_ISLNK(link.st_mode)) {
        if (!realpath(output->path.text, target))
            return errno;
        if (vw_path_join("", target, &output->path) != VW_OK)
            return ENAMETOOLONG;
    }
    const int error_number = create_temporary(output);
    if (!error_number) /* some file systems have no permissions to keep */
        (void)fchmod(fileno(output->file), earlier.st_mode & 0777);
    return error_number;
}

vw_status vw_output_open(const char *path, vw_output **output)
{
    *output = NULL;
    vw_output opened = {0};
    VW_TRY(vw_path_join("", path, &opened.path));
    vw_output *made = malloc(sizeof *made);
    if (!made)
        return VW_OUT_OF_MEMORY();
    const int error_number = open_file(&opened);
    if (error_number) {
        free(made);
        return vw_file_error("write", path, error_number);
    }
    *made = opened;
    *output = made;
    return VW_OK;
}

static void check(vw_output *output, bool succeeded)
{
    if (!succeeded && !output->error_number)
        output->error_number = errno ? errno : EIO;
}

void vw_output_write(vw_output *output, const void *bytes, size_t size)
{
    if (size > 0 && !output->error_number)
        check(output, fwrite(bytes, 1, size, output->file) == size);
}

void vw_output_print(vw_output *output, const char *format, ...)
{
    const locale_t previous = uselocale(vw_c_locale());
    va_list arguments;
    va_start(arguments, format);
    check(output, vfprintf(output->file, format, arguments) >= 0);
    va_end(arguments);
    uselocale(previous);
}

vw_status vw_output_commit(vw_output **output)
{
    vw_output *self = *output;
    const bool is_renamed = self->temporary.text[0] != '\0';
    check(self, fflush(self->file) == 0);
    /* Waiting for the disk is slow, and matters only when a power cut could cost an older file. */
    if (is_renamed && vw_path_exists(self->path.text))
        check(self, fsync(fileno(self->file)) == 0 || errno == EINVAL);
    check(self, fclose(self->file) == 0);
    if (is_renamed && !self->error_number)
        check(self, rename(self->temporary.text, self->path.text) == 0);

    vw_status status = VW_OK;
    if (self->error_number) {
        if (is_renamed)
            remove(self->temporary.text);
        status = vw_file_error("write", self->path.text, self->error_number);
    }
    free(self);
    *output = NULL;
    return status;
}

void vw_output_discard(vw_output **output)
{
    if (!*output)
        return;
    fclose((*output)->file);
    if ((*output)->temporary.text[0])
        remove((*output)->temporary.text);
    free(*output);
    *output = NULL;
}

vw_status vw_file_write(const char *path, const void *bytes, size_t size)
{
    VW_REQUIRE(path);
    VW_REQUIRE(bytes);
    vw_output *output;
    VW_TRY(vw_output_open(path, &output));
    vw_output_write(output, bytes, size);
    return vw_output_commit(&output);
}

static vw_status make_folder(const char *path)
{
    struct stat status;
    if (mkdir(path, 0777) == 0)
        return VW_OK;
    const int error_number = errno;
    if (stat(path, &status) != 0)
        return vw_file_error("make the folder", path, error_number);
    if (!S_ISDIR(status.st_mode))
        return VW_FAIL(VW_ERROR_FILE, "cannot make the folder %s: a file has that name", path);
    return VW_OK;
}

vw_status vw_folder_prepare(const char *path)
{
    VW_REQUIRE(path);
    if (!path[0])
        return VW_FAIL(VW_ERROR_ARGUMENT, "the folder's name is empty");
    vw_output probe = {0};
    VW_TRY(vw_path_join(path, ".probe", &probe.path));
    char *text = probe.path.text;
    for (char *slash = strchr(text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        VW_TRY(make_folder(text));
        *slash = '/';
    }
    /* access() can say yes to root, and on network disks, where creating a file then fails. */
    const int error_number = create_temporary(&probe);
    if (error_number)
        return vw_file_error("write in the folder", path, error_number);
    fclose(probe.file);
    remove(probe.temporary.text);
    return VW_OK;
}
