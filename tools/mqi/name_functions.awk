# Writes cmqstrc.h, whose functions give the name of a constant from its value.

END {
    for (i = 1; i <= constant_count; i++)
        add_case(constants[i])
    print_opening()
    for (i = 1; i <= prefix_count; i++)
        print_function(prefixes[i] "_STR", cases[prefixes[i]])
    print "\n#ifdef __cplusplus\n}\n#endif\n\n#endif /* MQSTRC_INCLUDED */"
}

function longest_prefix(name)
{
    while (sub(/_[^_]*$/, "", name))
        if (name in prefix_omissions)
            return name
    return ""
}

# Versions, lengths and the ends of ranges share a prefix with values, but are not values.
function is_marker(prefix, ending)
{
    return ending ~ /^(CURRENT_(LENGTH|LEVEL|VERSION)|(LENGTH|VERSION)_[0-9]+)$/ ||
           ending ~ /^(STRUC_LENGTH_FIXED.*|LAST_USED)$/ ||
           ending ~ /^(APPL|IMS|IMS_.*|SYSTEM|USER)_(FIRST|LAST)$/ ||
           (ending ~ /^(FIRST|LAST)$/ && (prefix "_LAST_USED") in constant_kind)
}

function add_case(name,    prefix, ending, value)
{
    prefix = longest_prefix(name)
    if (prefix == "" || constant_kind[name] !~ /long|int64/)
        return
    ending = substr(name, length(prefix) + 2)
    value = signed_value(constant_value[name])
    if (is_marker(prefix, ending) || (prefix, value) in is_named ||
        index("," prefix_omissions[prefix] ",", "," ending ","))
        return
    is_named[prefix, value] = 1
    cases[prefix] = cases[prefix] "    case " value ": return (char *)\"" name "\";\n"
}

function print_opening()
{
    print "/* cmqstrc.h - the names of MQI constants: MQRC_STR(2085), say. \"\" if there is none."
    print " * Generated from the tables in ferry's api/include/: change those, not this file. */"
    print "#ifndef MQSTRC_INCLUDED\n#define MQSTRC_INCLUDED\n\n#include \"cmqc.h\"\n"
    print "/* Weak: any of a program's files may include this, and others may just declare one. */"
    print "#ifdef __GNUC__\n#define MQSTRC_LINKAGE __attribute__((weak))"
    print "#else\n#define MQSTRC_LINKAGE static\n#endif"
    print "\n#ifdef __cplusplus\nextern \"C\" {\n#endif"
}

function print_function(name, body)
{
    print "\nMQSTRC_LINKAGE char *" name "(MQLONG value);"
    print "MQSTRC_LINKAGE char *" name "(MQLONG value)\n{\n    switch (value) {"
    print body "    default: return (char *)\"\";\n    }\n}"
}
