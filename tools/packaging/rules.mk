# Installing and packaging, and the checks that need a whole build of their own.

VERSION := $(shell sed -n 's/^.define FERRY_VERSION "\(.*\)"/\1/p' base/version.h)
PACKAGES := $(BUILD)/packages
MANUAL := $(BUILD)/share/man1/ferry.1
COMPLETION := $(BUILD)/share/completion.bash

# A cross-compiled ferry cannot describe itself here, so name one that can.
NATIVE_FERRY ?= $(PROGRAM)

$(MANUAL): $(NATIVE_FERRY)
	$(call step,GEN)
	$(Q)rm -f $(@D)/*.1 && $< manual $(@D)

$(COMPLETION): $(NATIVE_FERRY)
	$(call step,GEN)
	$(Q)$< completion >$@

# So that `sudo make install` has nothing left to write in $(BUILD).
ifneq ($(filter $(shell uname -m)-%,$(shell $(CC) -dumpmachine 2>/dev/null)),)
all: $(MANUAL) $(COMPLETION)
endif

.PHONY: installables install uninstall deb dist test-packages
installables: all $(MANUAL) $(COMPLETION)

LIBDIR ?= lib
PLACES = BUILD=$(BUILD) VERSION=$(VERSION) DESTDIR=$(call quote,$(DESTDIR)) \
         PREFIX=$(call quote,$(PREFIX)) LIBDIR=$(call quote,$(LIBDIR)) LAYOUT=$(call quote,$(LAYOUT))

install: installables
	$(Q)$(PLACES) tools/packaging/install

uninstall:
	$(Q)$(PLACES) tools/packaging/uninstall

deb:
	$(Q)$(INSTALL_DEPS) deb
	$(Q)$(MAKE) libraft
	$(Q)$(MAKE) $(PARALLEL) installables
	$(Q)BUILD=$(BUILD) VERSION=$(VERSION) ABI=$(ABI) tools/packaging/deb $(PACKAGES)

dist:
	$(Q)tools/packaging/dist ferry-$(VERSION) $(PACKAGES)

test-packages:
	$(Q)$(INSTALL_DEPS) packages
	$(Q)$(MAKE) deb dist
	$(Q)JOBS=$(or $(PARALLEL),$(filter -j%,$(MAKEFLAGS))) tests/packaging/installs $(PACKAGES) $(VERSION)

.PHONY: check-clang check-arm64 coverage coverage-report
STRICT = CFLAGS=$(call quote,$(CFLAGS) -Werror)

check-clang:
	$(Q)$(INSTALL_DEPS) clang
	$(Q)$(MAKE) libraft
	$(Q)$(MAKE) $(PARALLEL) BUILD=$(BUILD)/clang CC=clang $(STRICT) test-programs

SYSROOT := $(abspath $(BUILD))/sysroot
ARM64 := aarch64-linux-gnu
ARM64_LIBRARIES := $(SYSROOT)/usr/lib/$(ARM64)
check-arm64:
	$(Q)$(INSTALL_DEPS) arm64
	$(Q)ARCHITECTURE=arm64 tools/packaging/fetch-sysroot $(SYSROOT)
	$(Q)ARCHITECTURE=arm64 CC=$(ARM64)-gcc tools/fetch-libraft $(SYSROOT)/libraft
	$(Q)$(MAKE) $(PARALLEL) BUILD=$(BUILD)/arm64 CC=$(ARM64)-gcc AR=$(ARM64)-ar $(STRICT) \
	    CPPFLAGS='-isystem $(SYSROOT)/usr/include -isystem $(SYSROOT)/usr/include/$(ARM64)' \
	    LDFLAGS='-L$(ARM64_LIBRARIES) -Wl,-rpath-link,$(ARM64_LIBRARIES)' \
	    LIBRAFT=$(SYSROOT)/libraft all

# The share is reported even if a test fails.
COUNTED := BUILD=$(BUILD)/coverage CFLAGS='-O0 --coverage -fprofile-update=atomic'
coverage:
	$(Q)[ ! -d $(BUILD)/coverage ] || find $(BUILD)/coverage -name '*.gcda' -delete
	$(Q)TEST_COVERAGE=1 GCOV_ERROR_FILE=/dev/null CK_TIMEOUT_MULTIPLIER=3 $(MAKE) $(COUNTED) test; \
	    status=$$?; $(MAKE) $(COUNTED) coverage-report && exit $$status

coverage-report:
	$(Q)tools/coverage 85 $(BUILD) \
	    $(CORE_SOURCES) $(CLIENT_SOURCES) $(COBOL_SOURCES) $(CLI_SOURCES) $(LOAD_SOURCES)
