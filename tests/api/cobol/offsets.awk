# Writes into `folder` a C and a COBOL program that should print the same offsets and lengths.

END {
    for (name in copybook_struct) {
        is_listed[copybook_struct[name]] = 1
        split(copybook_prefixes[name], names, ",")
        add_copybook(name, copybook_struct[name], names[1], copybook_version[name])
    }
    for (i = 1; i <= struct_count; i++)
        if (!(structs[i] in is_listed))
            add_copybook("C" structs[i], structs[i], structs[i], latest_version(structs[i]))
    print "#include <cmqcfc.h>\n#include <cmqxc.h>\n#include <stdio.h>\nint main(void) {\n" \
          c_code "}" > (folder "/offsets.c")
    print cobol("IDENTIFICATION DIVISION.\nPROGRAM-ID. OFFSETS.\nDATA DIVISION.\n" \
                "WORKING-STORAGE SECTION.\n01 SHOWN PIC 9(4).\n01 PLACES.\n" \
                "05 BASE POINTER.\n05 BASE-NUMBER REDEFINES BASE PIC 9(18) COMP-5.\n" \
                "05 HERE POINTER.\n05 HERE-NUMBER REDEFINES HERE PIC 9(18) COMP-5.\n" \
                data "PROCEDURE DIVISION.\n" code "STOP RUN.\n" \
                "MEASURE.\nSUBTRACT BASE-NUMBER FROM HERE-NUMBER GIVING SHOWN.") \
        > (folder "/offsets.cob")
}

function cobol(lines)
{
    gsub(/\n/, "\n       ", lines)
    return "       " lines
}

function compare(label, c_value, statement)
{
    c_code = c_code "printf(\"" label " %04zu\\n\", " c_value ");\n"
    code = code statement "\nDISPLAY '" label " ' SHOWN\n"
}

function add_field(record, name, outer, member, type,    i)
{
    compare(name, "offsetof(" outer ", " member ")",
            "SET HERE TO ADDRESS OF " name "\nOF " record "\nPERFORM MEASURE")
    if (type in field_count)
        for (i = 1; i <= field_count[type]; i++)
            add_field(record, name "-" toupper(field_name[type, i]), outer,
                      member "." field_name[type, i], field_type[type, i])
}

function add_copybook(copybook, struct, prefix, version,    i, bytes, record)
{
    data = data "01 V-" copybook ". COPY " copybook "V.\n01 L-" copybook ". COPY " copybook "L.\n"
    code = code "SET BASE TO ADDRESS OF V-" copybook "\n"
    bytes = "sizeof(" struct ")"
    for (i = 1; i <= field_count[struct]; i++) {
        if (field_elements[struct, i] == 0 || field_version[struct, i] > version + 0) {
            bytes = "offsetof(" struct ", " field_name[struct, i] ")"
            break
        }
        record = "V-" copybook (field_elements[struct, i] > 1 && field_type[struct, i] == "MQLONG" \
                                ? " (1)" : "")
        add_field(record, prefix "-" toupper(field_name[struct, i]), struct, field_name[struct, i],
                  field_type[struct, i])
    }
    compare(copybook "V", bytes, "MOVE LENGTH OF V-" copybook " TO SHOWN")
    compare(copybook "L", bytes, "MOVE LENGTH OF L-" copybook " TO SHOWN")
}
