# Writes the rows of a C array of {reason code, name}, ascending, one name for each code.

END {
    for (i = 1; i <= constant_count; i++) {
        code = constant_value[constants[i]] + 0
        if (family(constants[i]) != "MQRC" || code in reason_name)
            continue
        reason_name[code] = constants[i]
        if (code > highest)
            highest = code
    }
    for (code = 0; code <= highest; code++)
        if (code in reason_name)
            printf "{%d, \"%s\"},\n", code, reason_name[code]
}
