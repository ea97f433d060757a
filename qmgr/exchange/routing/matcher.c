#include "qmgr/exchange/routing/matcher.h"

#include "base/memory.h"
#include "base/text.h"
#include "qmgr/topic/tree.h"

#include <stdlib.h>

static const struct topic_syntax topic_keys = {
    .separator = '.', .one_level = '*', .any_levels = '#', .empty_has_no_levels = true};

struct matcher {
    enum exchange_type type;
    struct map by_key; /* Of lists. Where the key does not count, it is blank. */
    struct topic_tree *tree;
    struct topic_matches matches;
};

struct matcher *matcher_new(enum exchange_type type)
{
    struct matcher *matcher = NEW(struct matcher);
    matcher->type = type;
    matcher->tree = type == EXCHANGE_TOPIC ? topic_tree_new(topic_keys) : NULL;
    return matcher;
}

void matcher_free(struct matcher *matcher)
{
    if (matcher->tree != NULL)
        topic_tree_free(matcher->tree);
    map_free(&matcher->by_key);
    free(matcher->matches.items);
    free(matcher);
}

static struct span key_that_counts(const struct matcher *matcher, struct span key)
{
    return matcher->type == EXCHANGE_DIRECT ? key : span_of_text("");
}

void matcher_add(struct matcher *matcher, struct binding *binding)
{
    struct span key = span_of_text(binding->spec.key);
    if (matcher->tree != NULL) {
        binding->entry = topic_tree_add(matcher->tree, key, binding);
        return;
    }
    struct list *bindings = map_get(&matcher->by_key, key_that_counts(matcher, key));
    if (bindings == NULL) {
        bindings = NEW(struct list);
        map_add(&matcher->by_key, key_that_counts(matcher, key), bindings);
    }
    list_append(bindings, &binding->of_key);
    if (matcher->type == EXCHANGE_HEADERS)
        binding->arguments = arguments_parse(binding->spec.arguments);
}

void matcher_remove(struct matcher *matcher, struct binding *binding)
{
    if (matcher->tree != NULL) {
        topic_tree_remove(binding->entry);
        return;
    }
    bool is_last = binding->of_key.list->count == 1;
    list_remove(&binding->of_key);
    if (is_last)
        free(map_remove(&matcher->by_key,
                        key_that_counts(matcher, span_of_text(binding->spec.key))));
    json_decref(binding->arguments);
}

static const struct match_rule {
    const char *word;
    bool needs_all, counts_x;
} match_rules[] = {{"all", true, false},
                   {"any", false, false},
                   {"all-with-x", true, true},
                   {"any-with-x", false, true}};

static const struct match_rule *match_rule_of(const json_t *arguments)
{
    const json_t *word = json_object_get(arguments, "x-match");
    for (size_t i = 0; i < QM_COUNT(match_rules); i++)
        if (word == NULL ||
            (json_is_string(word) && text_equal(json_string_value(word), match_rules[i].word)))
            return &match_rules[i];
    return NULL;
}

/* An argument with no value asks only that the header be there. */
static bool headers_match(json_t *arguments, struct span headers)
{
    const struct match_rule *rule = match_rule_of(arguments);
    const char *name;
    const json_t *wanted;
    if (rule == NULL)
        return false;
    json_object_foreach(arguments, name, wanted)
    {
        if (text_starts_with(name, "x-") && (!rule->counts_x || text_equal(name, "x-match")))
            continue;
        struct datum found = dictionary_find(headers, name);
        bool agrees = json_is_null(wanted) ? found.tag != 0 : argument_equals(wanted, found);
        if (agrees != rule->needs_all)
            return agrees;
    }
    return rule->needs_all;
}

void matcher_search(struct matcher *matcher, struct span key, struct span headers,
                    binding_visitor *visit, void *context)
{
    if (matcher->tree != NULL) {
        matcher->matches.count = 0;
        topic_tree_match(matcher->tree, key, &matcher->matches);
        for (size_t i = 0; i < matcher->matches.count; i++)
            visit(context, matcher->matches.items[i]);
        return;
    }
    const struct list *bindings = map_get(&matcher->by_key, key_that_counts(matcher, key));
    if (bindings == NULL)
        return;
    LIST_EACH (binding, bindings, struct binding, of_key)
        if (binding->arguments == NULL || headers_match(binding->arguments, headers))
            visit(context, binding);
}

struct span matcher_stem(const char *key)
{
    struct span whole = span_of_text(key);
    size_t length = topic_plain_length(topic_keys, whole);
    return span_of(key, length == whole.length || length == 0 ? length : length - 1);
}

const char *matcher_objection(enum exchange_type type, const json_t *arguments)
{
    return type == EXCHANGE_HEADERS && match_rule_of(arguments) == NULL
               ? "x-match must be all, any, all-with-x or any-with-x"
               : NULL;
}
