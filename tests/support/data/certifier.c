#include "tests/support/data/certifier.h"

static const char *command_of(const char *authority)
{
    write_file(format("%s.cnf", authority),
               format("[ca]\ndefault_ca = own\n"
                      "[own]\ndatabase = %s.index\nnew_certs_dir = .\nrand_serial = yes\n"
                      "default_md = sha256\npolicy = any\nunique_subject = no\n"
                      "default_crl_days = 30\n"
                      "[any]\nO = optional\nCN = optional\n"
                      "[authority]\nbasicConstraints = critical,CA:true\n",
                      authority));
    return format("touch %s.index && openssl ca -batch -notext -config %s.cnf -cert %s.crt "
                  "-keyfile %s.key",
                  authority, authority, authority, authority);
}

void certifier_write_list(const char *authority, const char *options)
{
    output_of("%s -gencrl %s -out %s.crl", command_of(authority), options, authority);
}

void certifier_new(const char *authority)
{
    output_of("openssl req -x509 -nodes " EC_KEY_OPTIONS " -days 999 -subj /CN=%s -keyout %s.key "
              "-out %s.crt",
              authority, authority, authority);
    certifier_write_list(authority, "");
}

void certifier_sign(const char *authority, const char *name, const char *options)
{
    output_of("%s %s -in %s.csr -out %s.crt", command_of(authority), options, name, name);
}

void certifier_issue(const char *authority, const char *name, const char *subject,
                     const char *options)
{
    output_of("openssl req -nodes " EC_KEY_OPTIONS " -subj '%s' -keyout %s.key -out %s.csr",
              subject, name, name);
    certifier_sign(authority, name, options);
}

void certifier_revoke(const char *authority, const char *name)
{
    output_of("%s -revoke %s.crt", command_of(authority), name);
    certifier_write_list(authority, "");
}
