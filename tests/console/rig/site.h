/* site - queue manager HUB with a console, which curl calls. It has the queues A, B and DEAD, which
 * is its DEADQ. Its user ann is an administrator there; bob, once added, may only connect. */
#ifndef TESTS_CONSOLE_RIG_SITE_H
#define TESTS_CONSOLE_RIG_SITE_H

#include "base/json.h"
#include "tests/replica/rig/trio.h"

#define SITE_SCRIPT                                                                 \
    "ALTER AUTHINFO(SYSTEM.DEFAULT.AUTHINFO.IDPWOS) AUTHTYPE(IDPWOS) FAILDLAY(0)\n" \
    "SET CHLAUTH(CONSOLE) TYPE(USERMAP) CLNTUSER('ann') MCAUSER('mqm')\n"           \
    "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('bob') AUTHADD(CONNECT)\n"                 \
    "DEFINE QLOCAL(A)\nDEFINE QLOCAL(B)\nDEFINE QLOCAL(DEAD)\nALTER QMGR DEADQ(DEAD)\n"

#define AS_ANN "-u ann:sesame"
#define AS_BOB "-u bob:sesame"

struct site {
    struct daemon daemon;
    int port;
    const char *url;
    const char *options; /* For each call of curl; AS_ANN at first. */
};

struct answer {
    int status;
    const char *head, *body;
    json_t *json; /* NULL unless the body is. It lasts until the test ends. */
};

/* `settings` follow the [console] section. The first makes no user. */
struct site site_start_on(const char *host, const char *script, const char *settings);
struct site site_start(const char *script, const char *settings);
void site_add_user(const char *qmgr_name, const char *user);

/* Three replicas of SITE_SCRIPT, with ann, and a site for each. Returns the active member. */
struct member *site_start_trio(struct trio *trio, struct site sites[TRIO]);

struct answer site_get(const struct site *site, const char *path);

/* The JSON has single quotes for double ones. */
struct answer site_post(const struct site *site, const char *path, const char *json);

/* The member at a path such as "queues.0.name": a string as it is, and all else as JSON. */
const char *answer_at(struct answer answer, const char *path);

/* One member of each object in an array, joined with commas. */
const char *answer_column(struct answer answer, const char *array, const char *path);

#define ASSERT_AT(answer, path, text) ck_assert_str_eq(answer_at(answer, path), text)
#define ASSERT_ANSWER(answer, status, part) assert_answer(answer, status, part, __FILE__, __LINE__)
void assert_answer(struct answer answer, int status, const char *part, const char *file, int line);

/* Puts a dead letter with that text on DEAD. */
void site_bury(const struct site *site, const char *text, const char *destination, MQLONG reason);

/* Runs one of the scripts in tests/console/clients, which drive a browser. */
void site_run_journey(const char *script, const char *arguments);

#endif
