# Builds all of ferry into $(BUILD). Sources are found by wildcard: a new file needs no edit here.

define HELP
make                 build the program, the MQI headers, copybooks and libraries, and the samples
make demo            install what is missing, build, and send messages between two queue managers
make test            install what is missing, build, and run the tests
make test-sanitize   the same under gcc's AddressSanitizer and UBSan, in $(BUILD)/sanitize
make test-threads    the threaded tests under ThreadSanitizer, in $(BUILD)/threads
make test-node       install Node and the npm package ibmmq, and run it against the library
make test-amqp       install amqplib, pika and Celery, and run them against the AMQP listener
make interop         install Go and RabbitMQ, and compare how amqp091-go's tests fare with each server
make test-console    install Chromium, and run the web console in it; check /metrics with promtool
make torture         a long run of random kills, pauses and cuts; SEED= and KILLS= (1000) vary it
make torture-mutant  show that its checker objects once the duplicate check is taken out
make fixture         write tests/faults/format-1.tar.gz anew, with this build
make fuzz            run each fuzz target for SECONDS (300) under libFuzzer, ASan and UBSan
make power-cuts      a long run of power cuts on a simulated disk; SEED= and ROUNDS= vary it
make bench           install what is missing, and measure ferry beside RabbitMQ, Redis and beanstalkd;
                     WORKLOADS=, SYSTEMS=, RUNS= and DURATION= narrow it
make bench-NAME      another of the benchmarks in tools/benchmarks
make libraft         fetch the library that replicas need, for the next build; demo and test do so
make test-replicas   kill, pause and partition three replicas; SEED= and ROUNDS= (200) vary it
make test-cluster    kill the members of a busy cluster at random; SEED= and ROUNDS= (200) vary it
make docs            generate docs/mqsc-reference.md from the table of attributes
make lint            install what is missing; check format, warnings, includes and scripts
make format          format the C source in place
make install         copy the program, the MQI and the manual to DESTDIR/PREFIX ($(PREFIX));
                     LAYOUT=mqm adds inc/, lib64/ and samp/bin/, for PREFIX=/opt/mqm
make uninstall       remove what that copied
make deb             make Debian packages, in $(BUILD)/packages
make dist            make a tarball of the last commit, there too
make test-packages   install from the packages, the tarball and a clone, and run the demo on each
make check-clang     build with clang, and fail on a warning
make check-arm64     cross-compile for arm64, and fail on a warning
make coverage        run the tests under gcov, and fail if they reach under 85% of the lines
make clean           remove $(BUILD)

BUILD=DIR            put all output in DIR
ONLY=TEXT            run only the test programs whose path contains TEXT
V=1                  show each command
CC, CPPFLAGS, CFLAGS ($(CFLAGS)), LDFLAGS and LDLIBS have their usual meanings.
endef

BUILD  ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g

SILENT := $(findstring s,$(firstword -$(MAKEFLAGS)))
MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.DEFAULT_GOAL := all

# ---- What there is to build ----

CORE_FOLDERS := base message security journal trigger wire qmgr mta amqp replica cluster admin
HEADERS := cmqc.h cmqxc.h cmqcfc.h cmqpsc.h cmqstrc.h
# An _r name is a library of its own, as ldconfig would not list a link that has another's soname.
LIBRARIES := $(foreach name,libmqm libmqic libmqmcb libmqicb,$(name) $(name)_r)
ABI := 1
# A familiar command's file has the command's name; runmqtmc shares runmqtrm's.
COMMAND_LINKS := $(basename $(notdir $(wildcard cli/familiar/commands/*.c))) runmqtmc

# $(call find,FOLDERS,PATTERN) searches the folders and all below them.
find = $(sort $(foreach folder,$1,\
           $(wildcard $(folder)/$2) $(call find,$(patsubst %/.,%,$(wildcard $(folder)/*/.)),$2)))
objects = $(patsubst %.c,$(BUILD)/objects/%.o,$1)

CORE_SOURCES    := $(call find,$(CORE_FOLDERS) bench/tune,*.c)
# libraft is optional: the copy that tools/fetch-libraft left, or else the system's.
export LIBRAFT ?= $(abspath $(BUILD))/libraft
RAFT_LIBS := $(or $(wildcard $(LIBRAFT)/libraft.a),$(shell CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' \
                 tools/fetch-libraft --installed && echo -lraft))
RAFT_SOURCES := replica/log/consensus.c replica/log/translation.c
CORE_SOURCES    := $(filter-out $(if $(RAFT_LIBS),,$(RAFT_SOURCES)),$(CORE_SOURCES))
CLIENT_SOURCES  := $(call find,api/client,*.c)
COBOL_SOURCES   := $(call find,api/cobol,*.c)
CLI_SOURCES     := $(call find,cli,*.c)
SAMPLE_SOURCES  := $(wildcard api/samples/*.c)
BENCH_SOURCES   := $(wildcard bench/*.c)
LOAD_SOURCES    := $(wildcard bench/load/*.c)
PEER_SOURCES    := $(wildcard bench/generator/*.c)
TEST_SOURCES    := $(call find,tests,test_*.c)
SUPPORT_SOURCES := $(filter-out $(TEST_SOURCES),$(call find,tests/support,*.c))
FAULT_SOURCES   := $(wildcard tests/faults/rig/*.c)
RIG_SOURCES     := $(wildcard tests/simulation/rig/*.c)
TRIO_SOURCES    := $(wildcard tests/replica/rig/*.c)
SITE_SOURCES    := $(wildcard tests/console/rig/*.c)
FUZZ_SOURCES    := $(call find,tests/fuzz,*.c)
SOURCES := $(CORE_SOURCES) $(CLIENT_SOURCES) $(CLI_SOURCES) $(SAMPLE_SOURCES) $(BENCH_SOURCES) \
           $(COBOL_SOURCES) $(TEST_SOURCES) $(SUPPORT_SOURCES) tools/mqsc_reference.c
SOURCES += $(LOAD_SOURCES) $(PEER_SOURCES) $(FUZZ_SOURCES) $(FAULT_SOURCES) tests/faults/saboteur.c
SOURCES += $(RIG_SOURCES)
SOURCES += $(TRIO_SOURCES) tests/replica/rare_cases.c $(SITE_SOURCES)

PUBLIC_HEADERS := $(HEADERS:%=$(BUILD)/include/%)
GENERATED      := $(PUBLIC_HEADERS) $(BUILD)/generated/reason_names.h $(BUILD)/generated/shapes.h
COPYBOOK_DIR   := $(BUILD)/include/cobcpy64
COPYBOOKS      := $(BUILD)/state/copybooks
EXPORTS        := $(BUILD)/generated/exports.map
ARCHIVE        := $(BUILD)/objects/libferry.a
PROGRAM        := $(BUILD)/bin/ferry
SABOTAGED_PROGRAM := $(BUILD)/tests/faults/bin/ferry
PROGRAM_LINKS  := $(COMMAND_LINKS:%=$(BUILD)/bin/%)
SHARED         := $(LIBRARIES:%=$(BUILD)/lib/%.so.$(ABI))
SHARED_LINKS   := $(LIBRARIES:%=$(BUILD)/lib/%.so)
SAMPLES        := $(SAMPLE_SOURCES:api/%.c=$(BUILD)/%)
SAMPLE_LINKS   := $(addprefix $(BUILD)/bin/,amqsput amqsget amqsbcg amqspub amqssub)
BENCHES        := $(BENCH_SOURCES:%.c=$(BUILD)/%)
LOAD_GENERATOR := $(BUILD)/bench/load
REFERENCE_TOOL := $(BUILD)/tools/mqsc_reference
FUZZ_REPLAYS   := $(patsubst %.c,$(BUILD)/%,$(filter tests/fuzz/targets/%,$(FUZZ_SOURCES)))
TEST_PROGRAMS  := $(TEST_SOURCES:%.c=$(BUILD)/%) $(FUZZ_REPLAYS)
NODE_TEST      := $(BUILD)/tests/api/node/test_package
AMQP_TESTS     := $(filter $(BUILD)/tests/amqp/clients/%,$(TEST_PROGRAMS))
CONSOLE_TESTS  := $(filter $(BUILD)/tests/console/clients/%,$(TEST_PROGRAMS))
TESTS          := $(filter-out $(NODE_TEST) $(AMQP_TESTS) $(CONSOLE_TESTS),$(TEST_PROGRAMS)) \
                  $(call find,tests,test_*.sh)

# ---- Flags. The user's come last, so that they win. ----

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
            -Wold-style-definition -Wundef -Wvla
# Fortified calls need the optimiser, and hide their accesses from AddressSanitizer.
OPTIMISED := $(filter-out -O0,$(lastword $(filter -O%,$(CFLAGS))))
FORTIFY := $(if $(SANITIZE)$(findstring _FORTIFY_SOURCE,$(CPPFLAGS) $(CFLAGS)),,\
               $(if $(OPTIMISED),-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2))
HARDENING := $(FORTIFY) -fstack-protector-strong -fstack-clash-protection
# Nothing is interposed, and a section for each function lets a library drop what it never calls.
CODE := -fPIC -fno-semantic-interposition -ffunction-sections -fdata-sections
# On x86, gcc would copy an MQMD with `rep movs`, which is far slower at that size than memcpy.
accepted = $(shell $(CC) -Werror $1 -E -xc /dev/null >/dev/null 2>&1 && echo $1)
CODE += $(if $(SANITIZE),,$(call accepted,-mstringop-strategy=libcall))
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
CHECKS_THREADS := $(filter threads,$(SANITIZE))
INSTRUMENT := $(if $(CHECKS_THREADS),-fsanitize=thread,$(if $(SANITIZE),$(SANITIZERS)))
# Beside ASan, gcc's UBSan ignores log_path unless it is a private, static copy.
PRIVATE_UBSAN := $(if $(CHECKS_THREADS),,-static-libubsan -Wl,--exclude-libs,libubsan.a)

PRIVATE = -D_GNU_SOURCE -I. -I$(BUILD)/generated -pthread
PARSE_FLAGS = -std=gnu11 -I$(BUILD)/include $(PRIVATE) $(CPPFLAGS)
COMPILE = $(CC) $(PARSE_FLAGS) $(WARNINGS) $(HARDENING) $(CODE) $(INSTRUMENT) $(CFLAGS) -MMD -MP
LINK = $(CC) -Wl,-z,relro,-z,now,--as-needed,--gc-sections \
       $(INSTRUMENT) $(if $(SANITIZE),$(PRIVATE_UBSAN)) $(CFLAGS) $(LDFLAGS)

# Berkeley DB is for the daemon alone: its licence must not reach users' programs.
CLIENT_LIBS := -lssl -lcrypto -ljansson -pthread
DAEMON_LIBS := $(RAFT_LIBS) -ldb -levent_extra -levent_openssl -levent_core -lxxhash -linih $(CLIENT_LIBS)
CHECK_LIBS = $(shell pkg-config --libs check 2>/dev/null || echo -lcheck -lm)
MQI_LIBS := -L$(BUILD)/lib -lmqm
TEST_PATHS := -DTEST_BUILD_DIR='"$(abspath $(BUILD))"' -DTEST_SOURCE_DIR='"$(CURDIR)"'

# Samples and benchmarks see only what a user's program sees.
$(BUILD)/objects/api/samples/% $(BUILD)/lint/api/samples/%: PRIVATE =
$(call objects,$(BENCH_SOURCES)) $(BENCH_SOURCES:%.c=$(BUILD)/lint/%.ok): PRIVATE = -pthread
$(BUILD)/objects/tests/% $(BUILD)/lint/tests/%: PRIVATE += $(TEST_PATHS)

RAFT_USERS := $(RAFT_SOURCES) replica/settings.c cli/daemon/member.c cli/help/version.c \
              tests/replica/rig/trio.c
$(call objects,$(RAFT_USERS)) $(RAFT_USERS:%.c=$(BUILD)/lint/%.ok): \
    private PRIVATE += $(if $(RAFT_LIBS),-DHAVE_LIBRAFT -isystem $(LIBRAFT)/include)

# Optimising a test's own code takes far longer than it saves.
$(call objects,$(TEST_SOURCES)) $(TEST_SOURCES:%.c=$(BUILD)/lint/%.ok): \
    private COMPILE += -O0 -U_FORTIFY_SOURCE

# $(call step,LABEL) opens a recipe: it makes the target's folder and announces the target.
Q := $(if $(filter 1,$(V)),,@)
step = @mkdir -p $(@D) $(if $(Q),$(if $(SILENT),,&& printf '  %-5s %s\n' $1 $(@:$(BUILD)/%=%)))

# For goals that must install before they build. They use every core unless given -j.
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
quote = '$(subst ','\'',$1)'
INSTALL_DEPS = CC=$(call quote,$(CC)) CPPFLAGS=$(call quote,$(CPPFLAGS)) tools/install-deps

# ---- Changes that no file's date shows: other flags, or a source file removed ----

STATE_flags := $(strip $(COMPILE) $(LINK) $(DAEMON_LIBS) $(LDLIBS) $(TEST_PATHS))
STATE_sources := $(strip $(CORE_SOURCES) $(CLIENT_SOURCES) $(COBOL_SOURCES) $(CLI_SOURCES) \
                         $(LOAD_SOURCES) $(SUPPORT_SOURCES))
FLAGS_STATE := $(BUILD)/state/flags
SOURCES_STATE := $(BUILD)/state/sources

ifneq ($(STATE_flags),$(strip $(file <$(FLAGS_STATE))))
$(FLAGS_STATE): FORCE
endif
ifneq ($(STATE_sources),$(strip $(file <$(SOURCES_STATE))))
$(SOURCES_STATE): FORCE
endif

$(FLAGS_STATE) $(SOURCES_STATE): | $(BUILD)/state/dependencies
	@printf '%s\n' $(call quote,$(STATE_$(@F))) >$@

# One message about what is missing, before the compiler can give hundreds.
$(BUILD)/state/dependencies: tools/install-deps
	@$(INSTALL_DEPS) --check build
	@mkdir -p $(@D) && touch $@

# ---- Products ----

.PHONY: all headers docs clean help FORCE

all: headers $(PROGRAM) $(PROGRAM_LINKS) $(SHARED) $(SHARED_LINKS) $(SAMPLES) $(SAMPLE_LINKS)
headers: $(GENERATED) $(COPYBOOKS)

MQI_TABLES := $(wildcard api/include/*.tsv tools/mqi/*)
$(GENERATED) $(EXPORTS): $(MQI_TABLES) | $(BUILD)/state/dependencies
	$(call step,GEN)
	$(Q)tools/mqi/generate $(GENERATOR) $(@F) >$@
$(PUBLIC_HEADERS): GENERATOR = c_header
$(BUILD)/generated/reason_names.h: GENERATOR = reason_names
$(BUILD)/include/cmqstrc.h: GENERATOR = name_functions
$(BUILD)/generated/shapes.h: GENERATOR = shapes
$(EXPORTS): GENERATOR = exports

# The folders are listed too, as only their dates show that a file has gone.
PAGE := admin/console/page
PAGE_FILES := $(call find,$(PAGE),*.*)
$(BUILD)/generated/console_page.h: tools/embed $(PAGE_FILES) $(sort $(dir $(PAGE_FILES)))
	$(call step,GEN)
	$(Q)tools/embed $(PAGE) $(PAGE_FILES) >$@
$(BUILD)/objects/admin/console/assets.o $(BUILD)/lint/admin/console/assets.ok: \
    $(BUILD)/generated/console_page.h

# Only the tables know which copybooks there are, so one stamp stands for them all.
$(COPYBOOKS): $(MQI_TABLES) | $(BUILD)/state/dependencies
	$(call step,GEN)
	$(Q)rm -rf $(COPYBOOK_DIR) && mkdir -p $(COPYBOOK_DIR)
	$(Q)tools/mqi/generate copybooks $(COPYBOOK_DIR) && touch $@

$(BUILD)/objects/%.o: %.c $(FLAGS_STATE) | $(GENERATED)
	$(call step,CC)
	$(Q)$(COMPILE) -c $< -o $@

$(BUILD)/objects/%.mqic.o: %.c $(FLAGS_STATE) | $(GENERATED)
	$(call step,CC)
	$(Q)$(COMPILE) -DFERRY_CLIENT_LIBRARY -c $< -o $@

# Appended to a new archive, as replacing members would confuse files of the same name.
$(ARCHIVE): $(call objects,$(CORE_SOURCES)) $(SOURCES_STATE)
	$(call step,AR)
	$(Q)rm -f $@ && $(AR) qcs $@ $(filter %.o,$^)

$(PROGRAM) $(SABOTAGED_PROGRAM): $(call objects,$(CLI_SOURCES) $(LOAD_SOURCES) $(CLIENT_SOURCES)) $(ARCHIVE)
	$(call step,LINK)
	$(Q)$(LINK) -pie $^ $(DAEMON_LIBS) $(LDLIBS) -o $@

$(PROGRAM_LINKS): | $(PROGRAM)
	$(call step,LN)
	$(Q)ln -sf ferry $@

libraries = $(BUILD)/lib/$1.so.$(ABI) $(BUILD)/lib/$1_r.so.$(ABI)
CLIENT_OBJECTS := $(call objects,$(CLIENT_SOURCES))
MQIC_OBJECTS := $(CLIENT_OBJECTS:%/client/binding.o=%/client/binding.mqic.o)
$(call libraries,libmqm): $(CLIENT_OBJECTS)
$(call libraries,libmqic): $(MQIC_OBJECTS)
COBOL_OBJECTS := $(call objects,$(COBOL_SOURCES))
$(call libraries,libmqmcb): $(COBOL_OBJECTS) $(filter-out %/entry_points.o,$(CLIENT_OBJECTS))
$(call libraries,libmqicb): $(COBOL_OBJECTS) $(filter-out %/entry_points.o,$(MQIC_OBJECTS))
$(SHARED): $(ARCHIVE) $(EXPORTS)
	$(call step,LINK)
	$(Q)$(LINK) -shared -Wl,-soname,$(@F),-z,defs,-z,nodelete,--version-script=$(EXPORTS) \
	    $(filter %.o,$^) $(ARCHIVE) $(CLIENT_LIBS) $(LDLIBS) -o $@

$(SHARED_LINKS): %: %.$(ABI)
	$(call step,LN)
	$(Q)ln -sf $(<F) $@

$(SAMPLES): $(BUILD)/%: $(BUILD)/objects/api/%.o $(BUILD)/lib/libmqm.so
	$(call step,LINK)
	$(Q)$(LINK) -pie $< $(MQI_LIBS) -Wl,-rpath,'$$ORIGIN/../lib' $(LDLIBS) -o $@

$(BUILD)/bin/amqsput: $(BUILD)/samples/put
$(BUILD)/bin/amqsget: $(BUILD)/samples/get
$(BUILD)/bin/amqsbcg: $(BUILD)/samples/browse
$(BUILD)/bin/amqspub: $(BUILD)/samples/publish
$(BUILD)/bin/amqssub: $(BUILD)/samples/subscribe
$(SAMPLE_LINKS):
	$(call step,LN)
	$(Q)ln -sf ../samples/$(<F) $@

$(BENCHES): $(BUILD)/%: $(BUILD)/objects/%.o $(BUILD)/lib/libmqm.so
	$(call step,LINK)
	$(Q)$(LINK) -pie $< $(MQI_LIBS) -Wl,-rpath,'$$ORIGIN/../lib' -pthread $(LDLIBS) -o $@

$(LOAD_GENERATOR): $(call objects,$(PEER_SOURCES) $(LOAD_SOURCES)) $(CLIENT_OBJECTS) $(ARCHIVE)
	$(call step,LINK)
	$(Q)$(LINK) -pie $^ -lrabbitmq -lhiredis $(CLIENT_LIBS) $(LDLIBS) -o $@

$(REFERENCE_TOOL): $(BUILD)/%: $(BUILD)/objects/%.o $(ARCHIVE)
	$(call step,LINK)
	$(Q)$(LINK) -pie $^ $(DAEMON_LIBS) $(LDLIBS) -o $@

docs: $(REFERENCE_TOOL)
	$(Q)$< >docs/mqsc-reference.md

$(BUILD)/tests/admin/test_attributes: | $(REFERENCE_TOOL)

RARE_CASES := $(BUILD)/tests/replica/rare_cases
$(TEST_PROGRAMS) $(RARE_CASES): $(BUILD)/%: $(BUILD)/objects/%.o $(call objects,$(SUPPORT_SOURCES)) \
                                            $(ARCHIVE) $(BUILD)/lib/libmqm.so
	$(call step,LINK)
	$(Q)$(LINK) -pie $(filter %.o,$^) $(ARCHIVE) $(MQI_LIBS) -Wl,-rpath,$(abspath $(BUILD))/lib \
	    $(CHECK_LIBS) $(DAEMON_LIBS) $(LDLIBS) -o $@

# A copy of the program in which a test can make these calls fail, lie or kill.
SABOTAGED := pwrite fdatasync rename sendmsg malloc calloc realloc reallocarray strdup strndup \
             clock_gettime history_record
$(SABOTAGED_PROGRAM): $(call objects,tests/faults/saboteur.c)
$(SABOTAGED_PROGRAM): private DAEMON_LIBS += $(SABOTAGED:%=-Wl,--wrap=%)
$(filter $(BUILD)/tests/faults/%,$(TEST_PROGRAMS)): $(call objects,$(FAULT_SOURCES)) | $(SABOTAGED_PROGRAM)

$(FUZZ_REPLAYS): $(call objects,tests/fuzz/driver/replay.c tests/fuzz/driver/samples.c)

$(BUILD)/tests/bench/test_workload: $(call objects,$(filter-out %/mqi_driver.c,$(LOAD_SOURCES)))
$(filter $(BUILD)/tests/replica/%,$(TEST_PROGRAMS) $(RARE_CASES)): \
    $(call objects,$(TRIO_SOURCES) tests/faults/rig/worker.c)
$(filter $(BUILD)/tests/console/%,$(TEST_PROGRAMS)): $(call objects,$(SITE_SOURCES) $(TRIO_SOURCES))
$(BUILD)/tests/cli/test_settings: $(call objects,cli/daemon/settings/values.c)

# The simulation takes over threads and waiting, and shortens the logs' files.
SIMULATED := thread_start pthread_join pthread_mutex_lock pthread_cond_wait pthread_cond_timedwait \
             pthread_cond_signal pthread_cond_broadcast event_base_loop shelf_open db_env_create
SIMULATIONS := $(filter $(BUILD)/tests/simulation/%,$(TEST_PROGRAMS))
$(SIMULATIONS): $(call objects,$(RIG_SOURCES))
$(SIMULATIONS): private DAEMON_LIBS += $(SIMULATED:%=-Wl,--wrap=%)

# This test puts verbs of its own behind the COBOL convention.
$(BUILD)/tests/api/cobol/test_translation: $(filter-out %/entry_points.o,$(COBOL_OBJECTS))

clean:
	$(Q)rm -rf $(BUILD)

help:
	@: $(info $(HELP))

# ---- Running things ----

.PHONY: demo bench bench-channels bench-delay test test-programs test-sanitize test-threads test-node
.PHONY: torture torture-mutant fixture

.PHONY: libraft test-replicas test-cluster
libraft:
	$(Q)CC=$(call quote,$(CC)) CPPFLAGS=$(call quote,$(CPPFLAGS)) tools/fetch-libraft $(LIBRAFT)

demo:
	$(Q)$(INSTALL_DEPS) build
	$(Q)$(MAKE) libraft
	$(Q)$(MAKE) $(PARALLEL) $(if $(Q),-s) all
	$(Q)tools/demo $(BUILD)

bench:
	$(Q)$(INSTALL_DEPS) $(if $(filter-out ferry ferry-tls ferry-amqp,$(or $(SYSTEMS),all)),bench,load)
	$(Q)$(MAKE) libraft
	$(Q)$(MAKE) $(PARALLEL) $(if $(Q),-s) $(PROGRAM) $(BENCHES) $(LOAD_GENERATOR)
	$(Q)tools/benchmarks/peers $(BUILD)

bench-channels:
	$(Q)$(INSTALL_DEPS) load
	$(Q)$(MAKE) $(PARALLEL) $(PROGRAM) $(LOAD_GENERATOR)
	$(Q)tools/benchmarks/channels $(BUILD)

bench-delay:
	$(Q)$(INSTALL_DEPS) delay
	$(Q)$(MAKE) $(PARALLEL) $(if $(Q),-s) $(PROGRAM)
	$(Q)tools/benchmarks/delay $(BUILD)

bench-%: all $(BENCHES)
	$(Q)tools/benchmarks/$* $(BUILD)

chosen = $(if $(ONLY),$(foreach test,$1,\
             $(if $(findstring $(ONLY),$(test:$(BUILD)/%=%)),$(test))),$1)
# Those that wait longest start first, so that none is left running alone at the end.
SLOW_TESTS := $(filter $(addprefix $(BUILD)/tests/,replica/% mta/% cluster/%),$(TESTS))
CHOSEN_TESTS := $(call chosen,$(SLOW_TESTS) $(filter-out $(SLOW_TESTS),$(TESTS)))
test-programs: all $(BENCHES) $(filter $(TEST_PROGRAMS),$(CHOSEN_TESTS))
	@:

test:
	$(Q)$(INSTALL_DEPS) test
	$(Q)$(MAKE) libraft
	$(Q)$(MAKE) $(PARALLEL) test-programs
	$(Q)tools/run-tests $(BUILD) $(CHOSEN_TESTS)

test-sanitize:
	$(Q)$(MAKE) BUILD=$(BUILD)/sanitize SANITIZE=1 CFLAGS='-O1 -g1' test

THREADED_TESTS := $(call chosen,$(addprefix $(BUILD)/threads/tests/,\
    api/test_callbacks api/test_guest api/test_heartbeats api/test_streaming api/test_transports \
    mta/test_channel mta/test_connecting end_to_end/test_storage_crash))
test-threads:
	$(Q)$(INSTALL_DEPS) test
	$(Q)$(MAKE) $(PARALLEL) BUILD=$(BUILD)/threads SANITIZE=threads CFLAGS='-O1 -g1' \
	    $(BUILD)/threads/bin/ferry $(BUILD)/threads/samples/put $(THREADED_TESTS)
	$(Q)tools/run-tests $(BUILD)/threads $(THREADED_TESTS)

SEED ?= 1

ROUNDS ?= 200
test-replicas:
	$(Q)$(INSTALL_DEPS) test
	$(Q)$(MAKE) libraft
	$(Q)$(MAKE) $(PARALLEL) all $(RARE_CASES) $(BUILD)/tests/replica/test_partitions
	$(Q)REPLICAS_REQUIRED=1 CK_TIMEOUT_MULTIPLIER=3 $(RARE_CASES)
	$(Q)SEED=$(SEED) ROUNDS=$(ROUNDS) REPLICAS_REQUIRED=1 CK_TIMEOUT_MULTIPLIER=1000 \
	    $(BUILD)/tests/replica/test_partitions

test-cluster: all $(BUILD)/tests/cluster/test_failure
	$(Q)SEED=$(SEED) ROUNDS=$(ROUNDS) CK_TIMEOUT_MULTIPLIER=1000 $(lastword $^) random_kills

KILLS ?= 1000
torture: all $(BUILD)/tests/faults/test_torture
	$(Q)SEED=$(SEED) KILLS=$(KILLS) CK_TIMEOUT_MULTIPLIER=1000 $(lastword $^) random_harm

torture-mutant: all $(BUILD)/tests/faults/test_torture
	$(Q)$(lastword $^) without_the_duplicate_check

fixture: all $(BUILD)/tests/faults/test_format_1
	$(Q)FIXTURE=$(CURDIR)/tests/faults/format-1.tar.gz $(lastword $^) what_this_version_writes

SECONDS ?= 300
FUZZERS := $(patsubst $(BUILD)/tests/fuzz/targets/%,$(BUILD)/fuzzers/%,$(call chosen,$(FUZZ_REPLAYS)))
$(FUZZERS): $(BUILD)/fuzzers/%: $(BUILD)/objects/tests/fuzz/targets/%.o \
    $(call objects,tests/fuzz/driver/engine.c tests/fuzz/driver/samples.c) $(ARCHIVE)
	$(call step,LINK)
	$(Q)$(LINK) -fsanitize=fuzzer $^ $(DAEMON_LIBS) $(LDLIBS) -o $@

.PHONY: fuzz run-fuzzers
fuzz:
	$(Q)tools/install-deps fuzz
	$(Q)$(MAKE) $(PARALLEL) BUILD=$(BUILD)/fuzz CC=clang SANITIZE=1 PRIVATE_UBSAN= \
	    CFLAGS='-O1 -g1 -fsanitize=fuzzer-no-link' run-fuzzers

run-fuzzers: $(FUZZERS)
	$(Q)tools/fuzz $(SECONDS) $^

# Its files are kept in memory where that is possible.
.PHONY: power-cuts
power-cuts: $(BUILD)/tests/simulation/test_power_cuts
	$(Q)SEED=$(SEED) ROUNDS=$(ROUNDS) CK_TIMEOUT_MULTIPLIER=1000 TMPDIR=$(wildcard /dev/shm) $< power_cuts_lose

# MQIJS_NOREDIST keeps the package from fetching IBM's own library.
NODE_PACKAGES := $(BUILD)/node/installed
AMQP_PACKAGES := $(BUILD)/amqplib/installed
CONSOLE_PACKAGES := $(BUILD)/browser/installed
$(CONSOLE_PACKAGES): tests/console/clients/package.json tests/console/clients/package-lock.json
$(NODE_PACKAGES): tests/api/node/package.json tests/api/node/package-lock.json
$(AMQP_PACKAGES): tests/amqp/clients/package.json tests/amqp/clients/package-lock.json
$(NODE_PACKAGES) $(AMQP_PACKAGES) $(CONSOLE_PACKAGES):
	$(call step,NPM)
	$(Q)cp $^ $(@D) && cd $(@D) && MQIJS_NOREDIST=true npm ci --no-audit --no-fund --loglevel=error
	@touch $@

test-node:
	$(Q)$(INSTALL_DEPS) node
	$(Q)$(MAKE) $(PARALLEL) all $(NODE_PACKAGES) $(NODE_TEST)
	$(Q)tools/run-tests $(BUILD) $(NODE_TEST)

.PHONY: test-amqp interop
test-amqp:
	$(Q)$(INSTALL_DEPS) amqp
	$(Q)$(MAKE) $(PARALLEL) all $(AMQP_PACKAGES) $(AMQP_TESTS)
	$(Q)tools/run-tests $(BUILD) $(AMQP_TESTS)

interop:
	$(Q)$(INSTALL_DEPS) interop
	$(Q)$(MAKE) $(PARALLEL) $(PROGRAM)
	$(Q)tools/interop $(BUILD)

# SCREENSHOTS=FOLDER keeps a picture of each page.
.PHONY: test-console lint-javascript
test-console:
	$(Q)$(INSTALL_DEPS) console
	$(Q)tools/fetch-promtool $(BUILD)/promtool
	$(Q)$(MAKE) libraft
	$(Q)$(MAKE) $(PARALLEL) all lint-javascript $(CONSOLE_TESTS)
	$(Q)tools/run-tests $(BUILD) $(CONSOLE_TESTS)

lint-javascript: $(CONSOLE_PACKAGES)
	$(Q)NODE_PATH=$(abspath $(<D))/node_modules $(<D)/node_modules/.bin/eslint --max-warnings 0 \
	    --config tests/console/clients/eslint.config.cjs $(PAGE) tests/console/clients

include tools/packaging/rules.mk

# ---- Lint. A stamp for each source file keeps it parallel and incremental. ----

.PHONY: lint lint-all lint-format lint-includes lint-scripts lint-python format

C_FILES = $(call find,$(CORE_FOLDERS) api bench cli tests tools,*.[ch])
SCRIPTS = $(shell grep -rlE '^.!.*[/ ](ba)?sh$$' .ci tools tests) $(call find,tests tools,*.sh)
LINT_STAMPS := $(SOURCES:%.c=$(BUILD)/lint/%.ok)

lint:
	$(Q)$(INSTALL_DEPS) lint
	$(Q)$(MAKE) libraft
	$(Q)$(MAKE) $(PARALLEL) --keep-going --output-sync lint-all

lint-all: lint-format lint-includes lint-scripts lint-python $(LINT_STAMPS)

lint-format:
	$(Q)clang-format --dry-run --Werror $(C_FILES)

lint-includes:
	$(Q)tools/check-includes $(C_FILES)

lint-scripts:
	$(Q)shellcheck --external-sources $(sort $(SCRIPTS))

# The AMQP clients come without types.
lint-python:
	$(Q)mypy --strict --ignore-missing-imports --allow-untyped-decorators --no-error-summary \
	    --cache-dir=$(BUILD)/lint/mypy $(call find,tests,*.py)

# Left to itself, the analyser spends most of its time on the deepest paths of a few parsers.
ANALYSIS := -Xclang -analyzer-config -Xclang max-nodes=30000

# Some warnings come only from the optimiser: for those, CI builds with -Werror.
$(BUILD)/lint/%.ok: %.c $(wildcard .clang-tidy) $(FLAGS_STATE) | $(GENERATED)
	$(call step,LINT)
	$(Q)$(COMPILE) -Werror -MT $@ -MF $(@:.ok=.d) -fsyntax-only $<
	$(Q)clang-tidy --quiet $< -- $(PARSE_FLAGS) $(ANALYSIS) -fno-caret-diagnostics
	@touch $@

format:
	$(Q)clang-format -i $(C_FILES)

-include $(patsubst %.o,%.d,$(sort $(call objects,$(SOURCES)) $(MQIC_OBJECTS)))
-include $(LINT_STAMPS:.ok=.d)
