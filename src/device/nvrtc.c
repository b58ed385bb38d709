#include "device/nvrtc.h"

#include "core/lock.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Wheels have nvidia/cuda_nvrtc/lib for version 12, and nvidia/cu13/lib for 13. */
#define WHEEL "nvidia/*/lib"
#define WHEEL_IN_PREFIX "lib/python3*/*-packages/" WHEEL

/* Where the library may be, below a folder that an environment variable names. */
static const struct place {
    const char *variable;
    const char *pattern;
} PLACES[] = {
    {"CUDA_HOME", "lib64"},
    {"CUDA_HOME", "lib"},
    {"CUDA_PATH", "lib64"},
    {"CUDA_PATH", "lib"},
    {"VIRTUAL_ENV", WHEEL_IN_PREFIX},
    {"CONDA_PREFIX", "lib"},
    {"CONDA_PREFIX", WHEEL_IN_PREFIX},
    {"HOME", ".local/" WHEEL_IN_PREFIX},
};

/* Where its headers may be, from its own folder: a toolkit or wheel 13, wheel 12, and conda. */
static const char *const HEADER_PLACES[] = {"../include", "../../cuda_runtime/include",
                                            "../targets/*/include"};

VW_STATIC_LOCK(lock);
static vw_nvrtc opened[VW_NEWEST_NVRTC - VW_OLDEST_NVRTC + 1]; /* `major` is zero until found */

/* `folder` is taken literally; `pattern` may hold wildcards. Free `matches` in any case. */
static void match_below(const char *folder, const char *pattern, const char *name, glob_t *matches)
{
    *matches = (glob_t){0};
    if (!folder || !*folder || strlen(folder) >= PATH_MAX)
        return;
    char full[3 * PATH_MAX];
    size_t length = 0;
    for (const char *c = folder; *c; c++) {
        if (strchr("*?[\\", *c))
            full[length++] = '\\';
        full[length++] = *c;
    }
    snprintf(full + length, sizeof full - length, "/%s/%s", pattern, name);
    glob(full, 0, NULL, matches);
}

static void find_companions(vw_nvrtc *nvrtc)
{
    Dl_info library;
    vw_path folder;
    if (!dladdr((void *)nvrtc->nvrtcVersion, &library) ||
        !realpath(library.dli_fname, nvrtc->library.text) ||
        vw_path_folder(nvrtc->library.text, &folder) != VW_OK)
        return;

    /* NVRTC opens its builtins by name and has no run path, so from outside the search path it
     * works only if the file beside it is already loaded. */
    char name[64];
    vw_path builtins;
    snprintf(name, sizeof name, "libnvrtc-builtins.so.%d.%d", nvrtc->major, nvrtc->minor);
    if (vw_path_find(folder.text, name, &builtins))
        dlopen(builtins.text, RTLD_NOW | RTLD_LOCAL);

    for (size_t i = 0; i < sizeof HEADER_PLACES / sizeof *HEADER_PLACES; i++) {
        glob_t matches;
        match_below(folder.text, HEADER_PLACES[i], "cuda_fp16.h", &matches);
        struct stat status;
        if (matches.gl_pathc > 0 && !nvrtc->headers.text[0] &&
            stat(matches.gl_pathv[0], &status) == 0) {
            vw_path_folder(matches.gl_pathv[0], &nvrtc->headers);
            nvrtc->headers_stamp = status.st_mtime;
        }
        globfree(&matches);
    }
}

static bool load(const char *path, vw_nvrtc *nvrtc)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return false;
    vw_nvrtc found = {0};
    bool complete = true;
#define LOOK_UP(name, parameters)                                                                  \
    found.name = (__typeof__(found.name))dlsym(library, #name);                                    \
    complete = complete && found.name;
    VW_NVRTC_FUNCTIONS(LOOK_UP)
#undef LOOK_UP
    if (!complete || found.nvrtcVersion(&found.major, &found.minor) != 0 ||
        found.nvrtcGetNumSupportedArchs(&found.architecture_count) != 0 ||
        found.architecture_count > VW_MAX_ARCHITECTURES ||
        found.nvrtcGetSupportedArchs(found.architectures) != 0) {
        dlclose(library);
        return false;
    }
    find_companions(&found);
    vw_log(VW_LOG_DEBUG, "NVRTC %d.%d is %s", found.major, found.minor, found.library.text);
    *nvrtc = found;
    return true;
}

static bool load_below(const char *folder, const char *pattern, const char *name, vw_nvrtc *nvrtc)
{
    glob_t matches;
    match_below(folder, pattern, name, &matches);
    bool found = false;
    for (size_t i = 0; i < matches.gl_pathc && !found; i++)
        found = load(matches.gl_pathv[i], nvrtc);
    globfree(&matches);
    return found;
}

/* An entry of PYTHONPATH may hold wheels, and the folder above one of PATH may be a Python's. */
static bool load_along(const char *variable, const char *pattern, const char *name, vw_nvrtc *nvrtc)
{
    for (const char *rest = getenv(variable); rest && *rest; rest += *rest == ':') {
        const int length = (int)strcspn(rest, ":");
        vw_path folder;
        snprintf(folder.text, sizeof folder.text, "%.*s", length, rest);
        if (folder.text[0] == '/' && load_below(folder.text, pattern, name, nvrtc))
            return true;
        rest += length;
    }
    return false;
}

/* Of the Python environment that we were installed into, which need not be the active one. */
static bool load_beside_us(const char *name, vw_nvrtc *nvrtc)
{
    Dl_info extension;
    vw_path folder;
    if (dladdr(opened, &extension) && extension.dli_fname[0] == '/' &&
        vw_path_folder(extension.dli_fname, &folder) == VW_OK &&
        load_below(folder.text, "../" WHEEL, name, nvrtc))
        return true;
    return vw_path_beside_program("..", &folder) &&
           load_below(folder.text, WHEEL_IN_PREFIX, name, nvrtc);
}

static const char *only_folder(void)
{
    const char *folder = getenv("VOXWELD_NVRTC_DIR");
    return folder && *folder ? folder : NULL;
}

static bool find(int major, vw_nvrtc *nvrtc)
{
    char name[32];
    snprintf(name, sizeof name, "libnvrtc.so.%d", major);
    if (only_folder())
        return load_below(only_folder(), ".", name, nvrtc);
    vw_path fetched; /* by `make nvrtc` */
    if (load(name, nvrtc) ||
        (vw_path_beside_program("nvrtc", &fetched) &&
         load_below(fetched.text, WHEEL, name, nvrtc)) ||
        load_beside_us(name, nvrtc))
        return true;
    for (size_t i = 0; i < sizeof PLACES / sizeof *PLACES; i++)
        if (load_below(getenv(PLACES[i].variable), PLACES[i].pattern, name, nvrtc))
            return true;
    return load_along("PYTHONPATH", WHEEL, name, nvrtc) ||
           load_along("PATH", "../" WHEEL_IN_PREFIX, name, nvrtc) ||
           load_below("/usr/local", "cuda*/lib64", name, nvrtc) ||
           load_below("/opt", "cuda*/lib64", name, nvrtc);
}

const char *vw_nvrtc_places(void)
{
    return only_folder() ? only_folder()
                         : "the library path, the CUDA toolkits or the Python environments";
}

int vw_nvrtc_best_architecture(const vw_nvrtc *nvrtc, int architecture)
{
    int best = 0;
    for (int i = 0; i < nvrtc->architecture_count; i++)
        if (nvrtc->architectures[i] <= architecture && nvrtc->architectures[i] > best)
            best = nvrtc->architectures[i];
    return best;
}

vw_status vw_nvrtc_open(int driver_major, int architecture, const vw_nvrtc **nvrtc)
{
    *nvrtc = NULL;
    if (!VW_WITH_CUDA)
        return VW_FAIL(VW_ERROR_UNAVAILABLE, "this Voxweld was built without CUDA");
    pthread_mutex_lock(&lock);
    const int newest = driver_major < VW_NEWEST_NVRTC ? driver_major : VW_NEWEST_NVRTC;
    for (int major = newest; major >= VW_OLDEST_NVRTC && !*nvrtc; major--) {
        vw_nvrtc *candidate = &opened[major - VW_OLDEST_NVRTC];
        if ((candidate->major || find(major, candidate)) &&
            vw_nvrtc_best_architecture(candidate, architecture))
            *nvrtc = candidate;
    }
    pthread_mutex_unlock(&lock);
    if (*nvrtc)
        return VW_OK;
    char card[32] = "";
    if (architecture != INT_MAX)
        snprintf(card, sizeof card, " for sm_%d", architecture);
    return VW_FAIL(VW_ERROR_UNAVAILABLE, "no NVRTC (libnvrtc.so.%s)%s was found in %s; %s",
                   newest > VW_OLDEST_NVRTC ? "13 or .12" : "12", card, vw_nvrtc_places(),
                   VW_NVRTC_REMEDY);
}
