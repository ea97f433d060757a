/* Files that are spoilt or removed while the queue manager is down. It may refuse to start or to
 * give a message, but must never go on as if nothing were wrong. */
#include "base/file/file.h"
#include "tests/simulation/rig/campaign.h"
#include "tests/support/shell.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FILE_LIMIT_BYTES (64 * MIB)
enum { STEPS = 250, BLOCK = 4096 };

struct target {
    char path[PATH_MAX];
    struct writer earlier; /* As it was a life ago. */
    struct writer bytes;
    size_t block_count; /* Up to the last that is not blank. */
};

typedef void spoiler(struct target *target, struct dice *dice);

static uint8_t *any_block(struct target *target, struct dice *dice)
{
    return target->bytes.bytes + dice_below(dice, (unsigned)target->block_count) * (size_t)BLOCK;
}

static void flip_bit(struct target *target, struct dice *dice)
{
    uint8_t *byte = any_block(target, dice);
    byte += dice_below(dice, dice_chance(dice, 50) ? 64 : BLOCK);
    *byte ^= (uint8_t)(1 << dice_below(dice, 8));
}

static void zero_block(struct target *target, struct dice *dice)
{
    memset(any_block(target, dice), 0, BLOCK);
}

static void misplace_block(struct target *target, struct dice *dice)
{
    const uint8_t *source = any_block(target, dice);
    memmove(any_block(target, dice), source, BLOCK);
}

static void revive_old_block(struct target *target, struct dice *dice)
{
    size_t count = QM_MIN(target->block_count, target->earlier.length / BLOCK);
    for (size_t i = 0, first = dice_throw(dice) >> 1; i < count; i++) {
        size_t at = (first + i) % count * BLOCK;
        if (memcmp(target->bytes.bytes + at, target->earlier.bytes + at, BLOCK) != 0) {
            memcpy(target->bytes.bytes + at, target->earlier.bytes + at, BLOCK);
            return;
        }
    }
}

static void cut_short(struct target *target, struct dice *dice)
{
    target->bytes.length = (size_t)(any_block(target, dice) - target->bytes.bytes);
}

static bool choose_file(struct history *history, struct target *target)
{
    static const char *const patterns[] = {"1/journal/*.segment", "1/store/index.db",
                                           "1/store/index.db", "1/store/log.*",
                                           "1/store/contents-*"};
    glob_t found;
    snprintf(target->path, sizeof target->path, "%s/data/%s", history->folder,
             DICE_PICK(&history->dice, patterns));
    if (glob(target->path, 0, NULL, &found) != 0)
        return false;
    snprintf(target->path, sizeof target->path, "%s",
             found.gl_pathv[dice_below(&history->dice, (unsigned)found.gl_pathc)]);
    globfree(&found);
    return true;
}

static bool load(const char *path, struct writer *bytes)
{
    struct fault fault;
    bytes->length = 0;
    return file_read(path, FILE_LIMIT_BYTES, bytes, &fault) == QM_OK;
}

static void save(const char *path, struct span bytes)
{
    int file = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC, 0);
    ck_assert_int_eq(write(file, bytes.bytes, bytes.length), (ssize_t)bytes.length);
    close(file);
}

/* It ends with a clean stop, as damage to the last write before a crash looks like a torn tail. */
static bool prepare(struct history *history, struct target *target)
{
    history_live(history, (struct mishap){0}, STEPS);
    if (!choose_file(history, target) || !load(target->path, &target->earlier))
        return false;
    history_live(history, (struct mishap){0}, STEPS);
    history_cut_power(history);
    if (!load(target->path, &target->bytes))
        return false;
    for (size_t i = 0; i < target->bytes.length / BLOCK; i++)
        if (!span_is_zero(span_of(target->bytes.bytes + i * BLOCK, BLOCK)))
            target->block_count = i + 1;
    return target->block_count > 0;
}

/* A start that is refused must leave these for `ferry salvage`. */
static glob_t precious_files(const struct history *history)
{
    glob_t found;
    glob(format("%s/data/1/{journal/*.segment,store/contents-*}", history->folder), GLOB_BRACE,
         NULL, &found);
    return found;
}

static void judge_damaged(struct history *history, const char *path)
{
    const char *name = strrchr(path, '/') + 1;
    history->is_damaged = true;
    glob_t precious = precious_files(history);
    enum ending ending = history_judge(history);
    for (size_t i = 0; ending == ENDED_REFUSING && i < precious.gl_pathc; i++)
        if (!file_exists(precious.gl_pathv[i]))
            history_fail(history, "it refused to start, but removed %s", precious.gl_pathv[i]);
    globfree(&precious);
    if (ending == ENDED_CLEANLY)
        return;
    const char *alias = strstr(name, "log.") != NULL       ? "index.db" /* Whose log it is. */
                        : strstr(name, ".segment") != NULL ? "segment that holds"
                                                           : name;
    const char *words = history->last_words;
    if (strstr(words, name) == NULL && strstr(words, alias) == NULL &&
        strstr(words, "log files are missing") == NULL)
        history_fail(history, "it does not name %s", name);
}

/* With no spoiler, the file is removed. */
static unsigned damage(struct history *history, spoiler *spoil)
{
    struct target target = {0};
    bool is_ready = !history->is_judged && prepare(history, &target);
    if (is_ready && spoil == NULL) {
        unlink(target.path);
    } else if (is_ready) {
        spoil(&target, &history->dice);
        save(target.path, writer_span(&target.bytes));
    }
    if (is_ready)
        judge_damaged(history, target.path);
    writer_free(&target.earlier);
    writer_free(&target.bytes);
    return is_ready;
}

CAMPAIGN(a_rotten_misplaced_or_stale_block_never_goes_unnoticed, 12)
{
    static spoiler *const spoilers[] = {flip_bit, zero_block, misplace_block, revive_old_block};
    return damage(history, DICE_PICK(&history->dice, spoilers));
}

CAMPAIGN(a_missing_or_truncated_file_never_goes_unnoticed, 6)
{
    return damage(history, dice_chance(&history->dice, 50) ? cut_short : NULL);
}
