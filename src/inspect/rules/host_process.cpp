#include <fmt/format.h>

#include <algorithm>

#include "binary/symbol_names.h"
#include "cuda/known_libraries.h"
#include "inspect/rules/families.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

// A library, and the process that it is loaded into.
struct Guest {
  const Binary& binary;
  const Module& module;
  HostProcess host;

  // The uses of C library functions; a function of its own by the same name is something else.
  std::vector<CallSite> uses(SymbolList functions) const {
    std::vector<CallSite> sites;
    for (const CallSite& site : module.calls) {
      const bool real = site.callee == kSetGlobalLocale || module.imports_symbol(site.callee);
      if (real && is_one_of(site.callee, functions)) sites.push_back(site);
    }
    return sites;
  }

  // `consequence` completes "X calls Y".
  Finding finding(RuleId rule, bool serious, const std::vector<CallSite>& sites,
                  std::string_view consequence, std::vector<Fix> fixes) const {
    std::vector<std::string> callees;
    std::vector<std::string> callers;
    for (const CallSite& site : sites) {
      callees.push_back(contains(site.callee, "_signal") ? "signal" : function_name(site.callee));
      if (!site.caller.empty()) callers.push_back(abbreviate(function_name(site.caller), 80));
    }
    const std::string place = binary.describe(module);
    Finding result{rule,
                   serious ? Severity::warning : Severity::note,
                   list_some(callees),
                   fmt::format("{} calls {}{}", place, list_some(callees), consequence),
                   Location{binary.file},
                   {{"file", place}}};
    if (!callers.empty()) result.details = {"called from " + list_some(callers)};
    result.fixes = std::move(fixes);
    return result;
  }
};

void judge_select(const Guest& guest, Findings& findings) {
  std::vector<CallSite> sites = guest.uses(kSelectCalls);
  // With no descriptors it is a way to sleep.
  std::erase_if(sites, [](const CallSite& site) {
    const CallArguments& given = site.arguments;
    return given[0] == 0 || (given[1] == 0 && given[2] == 0 && given[3] == 0);
  });
  if (sites.empty()) return;
  // A JVM raises its limit on descriptors by itself. Python does not, and code that has poll() too
  // tends to keep select() for low ones.
  const bool polls =
      guest.module.imports_symbol("poll") || guest.module.imports_symbol("epoll_wait");
  findings.add(guest.finding(
      Rule::kSelectFdOverflow, guest.host == HostProcess::jvm || !polls, sites,
      ": once the process holds 1024 descriptors, FD_SET writes past the fd_set, which aborts the "
      "process or corrupts its stack",
      {{"Wait with poll(), which takes any descriptor", false,
        "pollfd wanted = {fd, POLLIN, 0};\npoll(&wanted, 1, timeout_ms);"}}));
}

// The signals that a JVM relies on, by their numbers on Linux. It ignores SIGPIPE and SIGXFSZ.
constexpr std::pair<int, std::string_view> kJvmSignals[] = {
    {1, "SIGHUP"}, {2, "SIGINT"},   {3, "SIGQUIT"},  {4, "SIGILL"},  {7, "SIGBUS"},
    {8, "SIGFPE"}, {11, "SIGSEGV"}, {12, "SIGUSR2"}, {15, "SIGTERM"}};

void judge_signals(const Guest& guest, Findings& findings) {
  std::vector<CallSite> sites;
  std::vector<std::string> signals;
  for (const CallSite& site : guest.uses(kSignalCalls)) {
    if (site.callee == "sigaction" && site.arguments[1] == 0) continue;  // only reads the handler
    const auto* known = std::ranges::find_if(
        kJvmSignals, [&](const auto& signal) { return site.arguments[0] == signal.first; });
    if (site.arguments[0] && known == std::end(kJvmSignals)) continue;
    sites.push_back(site);
    signals.emplace_back(site.arguments[0] ? known->second : "signals chosen at run time");
  }
  if (sites.empty()) return;
  const bool jvm = guest.host == HostProcess::jvm;
  std::vector<Fix> fixes = {{"Leave signal handlers to the program that loads the library"}};
  if (jvm) {
    fixes.push_back({"Or start the JVM with libjsig, which chains the handlers for faults", false,
                     "LD_PRELOAD=\"$JAVA_HOME/lib/libjsig.so\" java ..."});
  }
  findings.add(guest.finding(
      Rule::kSignalHandlerConflict, jvm, sites,
      fmt::format(
          " for {}: {}", list_some(signals, 6),
          jvm ? "the JVM needs its own handlers, and without the one for SIGSEGV an ordinary "
                "NullPointerException kills it"
              : "that replaces Python's handlers for Ctrl-C and faulthandler"),
      std::move(fixes)));
}

// Only libstdc++ calls glibc's locale functions by these names.
bool has_static_libstdcxx(const Module& module) {
  return module.imports_symbol("__newlocale") && module.imports_symbol("__freelocale");
}

void judge_locale(const Guest& guest, Findings& findings) {
  constexpr std::int64_t kAllCategories = 6;
  std::vector<CallSite> sites = guest.uses(kLocaleCalls);
  std::erase_if(sites, [](const CallSite& site) {
    const bool only_reads = site.callee == "setlocale" && site.arguments[1] == 0;
    return only_reads || site.caller.starts_with(kSetGlobalLocale);
  });
  // In a stripped file, one call is that of std::locale::global.
  const auto unnamed = std::ranges::find_if(sites, [&](const CallSite& site) {
    return site.callee == "setlocale" && site.caller.empty() &&
           site.arguments[0].value_or(kAllCategories) == kAllCategories;
  });
  if (unnamed != sites.end() && has_static_libstdcxx(guest.module)) sites.erase(unnamed);
  if (sites.empty()) return;
  const Fix own_locale{
      "Change only the calling thread's locale, or use std::to_chars or a stream's imbue()", false,
      "locale_t plain = newlocale(LC_ALL_MASK, \"C\", nullptr);\n"
      "locale_t saved = uselocale(plain);\n// format here\nuselocale(saved);\nfreelocale(plain);"};
  findings.add(guest.finding(Rule::kLocaleCrash, guest.host == HostProcess::jvm, sites,
                             ", which changes the locale of every thread: while another thread "
                             "formats or parses a number, it gets wrong text or crashes",
                             {own_locale}));
}

void judge_exported_libstdcxx(const Guest& guest, Findings& findings) {
  // Headers instantiate much of the library in any file, but never these.
  constexpr std::string_view kCompiledIn[] = {"_ZNSt6locale7classicEv", "_ZNSt8ios_base4InitC1Ev",
                                              "_ZNSt9exceptionD2Ev"};
  const Module& module = guest.module;
  if (!module.is_linked() || module.soname.starts_with("libc++")) return;
  const auto exported = [&](std::string_view symbol) { return module.exports_symbol(symbol); };
  if (std::ranges::none_of(kCompiledIn, exported)) return;
  const std::string& path = guest.binary.path;
  findings.add({.rule = Rule::kExportedStaticLibstdcxx,
                .severity = Severity::warning,
                .subject = path,
                .message = path +
                           " links libstdc++ statically and exports it: if the process has another "
                           "copy, the loader mixes the two, and streams give wrong text or crash",
                .location = Location{guest.binary.file},
                .evidence = {{"file", path}, {"exported_symbols", module.exports.size()}},
                .fixes = {{"Hide the symbols of static libraries when linking", false,
                           "-Wl,--exclude-libs,ALL"}}});
}

}  // namespace

void judge_host_process(const Inventory& inventory, HostProcess host, Findings& findings) {
  if (host == HostProcess::none) return;
  for (const Binary* binary : given_binaries(inventory)) {
    for (const Module& module : binary->modules) {
      if (binary->nvidia || module.kind == ModuleKind::executable) continue;
      // The system's own C++ library sets the locale only when it is asked to.
      if (module.soname.starts_with("libstdc++")) continue;
      const Guest guest{*binary, module, host};
      judge_signals(guest, findings);
      judge_select(guest, findings);
      judge_exported_libstdcxx(guest, findings);
      judge_locale(guest, findings);
    }
  }
}

}  // namespace cuda_doctor::binaries
