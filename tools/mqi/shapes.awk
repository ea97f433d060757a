# Writes a `struct shape` (see api/cobol/shape.h) for each structure, as mqod_shape and the like.
# The compiler works out the offsets.

END {
    for (i = 1; i <= struct_count; i++)
        if (type_header[structs[i]] != "cmqcfc.h")
            print_shape(structs[i])
}

function place(struct, field)
{
    return "offsetof(" struct ", " field ")"
}

# The position of the field with this name, or 0.
function find_field(struct, name,    i)
{
    for (i = 1; i <= field_count[struct]; i++)
        if (field_name[struct, i] == name)
            return i
    return 0
}

# Adds to `integers` and `links` the fields of `struct`, which lies at `path` within `outer`.
function collect(outer, path, struct,    i, name, kind, stem)
{
    for (i = 1; i <= field_count[struct]; i++) {
        name = field_name[struct, i]
        kind = type_kind(field_type[struct, i])
        stem = name
        if (kind == "struct")
            collect(outer, path name ".", field_type[struct, i])
        else if (kind == "long" || kind == "int64")
            integers = integers "        {" place(outer, path name) ", sizeof(" \
                       field_type[struct, i] "), " field_length(struct, i) "},\n"
        else if (sub(/Ptr$/, "Offset", stem) && find_field(struct, stem))
            links = links "        {" place(outer, path name) ", " place(outer, path stem) "},\n"
    }
}

function print_versions(struct,    i, name)
{
    print "    .version_offset = " place(struct, "Version") ","
    print "    .version_count = " latest_version(struct) ","
    print "    .version_bytes = (const size_t[]){"
    for (i = 1; i <= field_count[struct]; i++) {
        name = field_name[struct, i]
        if (i == field_count[struct] || field_version[struct, i] != field_version[struct, i + 1])
            print "        " place(struct, name) " + sizeof(((" struct " *)0)->" name "),"
    }
    print "    },"
}

function print_list(member, rows)
{
    if (rows == "")
        return
    print "    ." member "s = (const struct shape_" member "[]){\n" rows "    },"
    print "    ." member "_count = " gsub(/\n/, "", rows) ","
}

function print_shape(struct)
{
    integers = links = ""
    collect(struct, "", struct)
    print "static const struct shape " tolower(struct) "_shape = {"
    print "    .bytes = sizeof(" struct "),"
    if (field_name[struct, 1] == "StrucId" && field_default[struct, 1] != "-")
        print "    .id = " field_default[struct, 1] ","
    if (find_field(struct, "Version"))
        print_versions(struct)
    print_list("integer", integers)
    print_list("link", links)
    print "};\n"
}
