#include "wire/home.h"

#include "base/file/disk.h"
#include "base/file/folder.h"
#include "base/file/saved_text.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define SYSTEM_HOME "/var/lib/ferry"
#define SOCKET_FILE "socket"
#define DEFAULT_FILE "default-queue-manager" /* No queue manager's name has a hyphen. */

/* The first is the daemon's. */
struct homes {
    char paths[2][PATH_MAX - 2 * NAME_BYTES];
    size_t count;
};

static const char *variable(const char *name)
{
    const char *value = secure_getenv(name);
    return value == NULL || value[0] == '\0' ? NULL : value;
}

static qm_status list_homes(struct homes *homes, struct fault *fault)
{
    const char *base = variable("FERRY_HOME");
    const char *rest = "";
    homes->count = base == NULL ? 2 : 1;
    if (base == NULL && (base = variable("XDG_STATE_HOME")) != NULL)
        rest = "/ferry";
    if (base == NULL && (base = variable("HOME")) != NULL)
        rest = "/.local/state/ferry";
    /* The service's account has that home, and its commands must use the service's folders. */
    if (base == NULL || text_equal(base, SYSTEM_HOME)) {
        base = SYSTEM_HOME;
        rest = "";
        homes->count = 1;
    }
    TEXT_COPY(homes->paths[1], SYSTEM_HOME);
    if (snprintf(homes->paths[0], sizeof homes->paths[0], "%s%s", base, rest) >=
        (int)sizeof homes->paths[0])
        return fault_set(fault, QM_TOO_BIG, "FERRY_HOME is longer than %zu bytes",
                         sizeof homes->paths[0] - 1);
    return QM_OK;
}

/* A name may hold a slash or start with a dot, and its folder's must not. */
static void swap_awkward(char *name, bool to_folder)
{
    if (name[0] == (to_folder ? '.' : '!'))
        name[0] = to_folder ? '!' : '.';
    for (char *at = name; (at = strchr(at, to_folder ? '/' : '&')) != NULL;)
        *at = to_folder ? '&' : '/';
}

static void compose(const char *home, const char *name, struct abode *out)
{
    char folder_name[NAME_BYTES];
    TEXT_COPY(folder_name, name);
    TEXT_COPY(out->name, name);
    TEXT_COPY(out->home, home);
    swap_awkward(folder_name, true);
    snprintf(out->folder, sizeof out->folder, "%s/%s", home, folder_name);
}

static bool is_inhabited(const struct abode *abode)
{
    char path[sizeof abode->folder + 8];
    snprintf(path, sizeof path, "%s/data", abode->folder);
    return access(path, F_OK) == 0;
}

static qm_status check_name(const char *name, struct fault *fault)
{
    if (name_is_valid(name, NAME_LENGTH))
        return QM_OK;
    return fault_set(fault, QM_INVALID, "'%.80s' cannot name a queue manager: use up to %d %s",
                     name, NAME_LENGTH, NAME_RULE);
}

qm_status home_place(const char *name, struct abode *out, struct fault *fault)
{
    struct homes homes;
    qm_status status = check_name(name, fault);
    if (status == QM_OK)
        status = list_homes(&homes, fault);
    if (status == QM_OK)
        compose(homes.paths[0], name, out);
    return status;
}

static qm_status visit_home(const char *home, abode_visitor *visit, void *context,
                            struct fault *fault)
{
    struct folder folder;
    qm_status status = folder_list(&folder, home, fault);
    for (size_t i = 0; i < folder.count; i++) {
        struct abode abode;
        char name[NAME_BYTES];
        TEXT_COPY(name, folder_name(&folder, i));
        swap_awkward(name, false);
        compose(home, name, &abode);
        if (name_is_valid(name, NAME_LENGTH) && is_inhabited(&abode))
            visit(context, &abode);
    }
    folder_free(&folder);
    return status;
}

qm_status home_each(abode_visitor *visit, void *context, struct fault *fault)
{
    struct homes homes;
    qm_status status = list_homes(&homes, fault);
    for (size_t i = 0; status == QM_OK && i < homes.count; i++) {
        status = visit_home(homes.paths[i], visit, context, fault);
        if (status == QM_NOT_FOUND || i > 0) /* The system's home may be closed to this user. */
            status = QM_OK;
    }
    return status;
}

struct census {
    char names[2][NAME_BYTES];
    size_t count;
};

static void count_abode(void *context, const struct abode *abode)
{
    struct census *census = context;
    if (census->count < QM_COUNT(census->names))
        text_copy(census->names[census->count++], NAME_BYTES, abode->name);
}

static qm_status find_only(const char *home, struct abode *out, struct fault *fault)
{
    struct census census = {0};
    qm_status status = visit_home(home, count_abode, &census, fault);
    if (census.count == 0)
        return status == QM_NOT_AUTHORIZED ? status : QM_NOT_FOUND;
    if (census.count > 1)
        return fault_set(
            fault, QM_INVALID,
            "%s holds several queue managers, such as %s and %s, and none is the default", home,
            census.names[0], census.names[1]);
    compose(home, census.names[0], out);
    return QM_OK;
}

static qm_status find_named(const char *home, const char *name, struct abode *out,
                            struct fault *fault)
{
    compose(home, name, out);
    if (is_inhabited(out))
        return QM_OK;
    return errno == EACCES ? fault_from_errno(fault, "cannot look in %s", out->folder)
                           : QM_NOT_FOUND;
}

/* Gives a blank name if there is no default. */
static qm_status read_default(const char *home, char name[NAME_BYTES], struct fault *fault)
{
    char path[PATH_MAX + sizeof DEFAULT_FILE];
    snprintf(path, sizeof path, "%s/" DEFAULT_FILE, home);
    struct writer text = {0};
    name[0] = '\0';
    qm_status status = access(path, F_OK) == 0 ? saved_text_read(path, KIB, &text, fault) : QM_OK;
    sscanf(writer_text(&text), "%48s", name);
    writer_free(&text);
    return status;
}

/* A default that has gone is an error: another queue manager must not get its messages. */
static qm_status find_default(const char *home, struct abode *out, struct fault *fault)
{
    char name[NAME_BYTES];
    qm_status status = read_default(home, name, fault);
    if (status != QM_OK || name[0] == '\0')
        return status != QM_OK ? status : find_only(home, out, fault);
    status = name_is_valid(name, NAME_LENGTH) ? find_named(home, name, out, fault) : QM_NOT_FOUND;
    if (status == QM_NOT_FOUND)
        return fault_set(fault, QM_INVALID, "%s/" DEFAULT_FILE " names %s, which does not exist",
                         home, name);
    return status;
}

qm_status home_set_default(const struct abode *abode, bool is_default, struct fault *fault)
{
    char path[PATH_MAX + sizeof DEFAULT_FILE], line[NAME_BYTES + 1];
    snprintf(path, sizeof path, "%s/" DEFAULT_FILE, abode->home);
    if (is_default) {
        snprintf(line, sizeof line, "%s\n", abode->name);
        return disk_replace_file(path, span_of_text(line), 0644, fault);
    }
    qm_status status = read_default(abode->home, line, fault);
    return status == QM_OK && text_equal(line, abode->name) ? disk_remove(path, fault) : status;
}

qm_status home_find(const char *name, struct abode *out, struct fault *fault)
{
    struct homes homes;
    qm_status status = name[0] == '\0' ? QM_OK : check_name(name, fault);
    if (status == QM_OK)
        status = list_homes(&homes, fault);
    if (status != QM_OK)
        return status;
    struct fault refusal = {""};
    for (size_t i = 0; i < homes.count; i++) {
        status = name[0] == '\0' ? find_default(homes.paths[i], out, fault)
                                 : find_named(homes.paths[i], name, out, fault);
        if (status == QM_NOT_AUTHORIZED)
            refusal = *fault;
        else if (status != QM_NOT_FOUND)
            return status;
    }
    if (refusal.text[0] != '\0')
        return fault_set(fault, QM_NOT_AUTHORIZED, "%s", refusal.text);
    return fault_set(fault, QM_NOT_FOUND, "there is no queue manager %s%sin %s%s", name,
                     name[0] == '\0' ? "" : " ", homes.paths[0],
                     homes.count > 1 ? " or " SYSTEM_HOME : "");
}

static int bind_and_listen(int socket, const struct sockaddr_un *address)
{
    unlink(address->sun_path);
    if (bind(socket, (const struct sockaddr *)address, sizeof *address) != 0 ||
        chmod(address->sun_path, 0666) != 0)
        return -1;
    return listen(socket, SOMAXCONN);
}

static int connect_patiently(int socket, const struct sockaddr_un *address)
{
    int result;
    do
        result = connect(socket, (const struct sockaddr *)address, sizeof *address);
    while (result != 0 && errno == EINTR);
    return result;
}

/* A path too long for an address is reached through a descriptor of its folder. */
static qm_status open_socket(const char *folder, int flags,
                             int (*use)(int, const struct sockaddr_un *), int *out,
                             struct fault *fault)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int shortcut = -1;
    if (snprintf(address.sun_path, sizeof address.sun_path, "%s/" SOCKET_FILE, folder) >=
        (int)sizeof address.sun_path) {
        shortcut = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
        snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/" SOCKET_FILE,
                 shortcut);
    }
    qm_status status = QM_OK;
    int made = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0);
    if (made < 0 || use(made, &address) != 0) {
        if (errno == ECONNREFUSED)
            errno = ENOENT; /* Left by a daemon that was killed. */
        status = fault_from_errno(fault, "cannot use %s/" SOCKET_FILE, folder);
    }
    if (status == QM_OK)
        *out = made;
    else if (made >= 0)
        close(made);
    if (shortcut >= 0)
        close(shortcut);
    return status;
}

qm_status home_listen(const char *folder, int *out, struct fault *fault)
{
    return open_socket(folder, SOCK_NONBLOCK, bind_and_listen, out, fault);
}

qm_status home_connect(const char *folder, int *out, struct fault *fault)
{
    return open_socket(folder, 0, connect_patiently, out, fault);
}

void home_remove_socket(const char *folder)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" SOCKET_FILE, folder);
    unlink(path);
}
