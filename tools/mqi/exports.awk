# Writes the linker script that hides everything in an MQI library but the verbs. It names no
# version, so that programs linked against another implementation can load the library.

END {
    print "{\n    global:"
    for (i = 1; i <= verb_count; i++)
        print "        " verbs[i] ";"
    print "    local:\n        *;\n};"
}
