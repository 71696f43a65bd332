#include "definitions/arch_reads.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "cuda/architectures.h"
#include "definitions/pass_values.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

using LinesOfCode = std::map<int, Tokens>;

// Otherwise it only asks which pass this is, or says on purpose what the host is to do.
bool picks_a_generation(const Directive& conditional) {
  static const RE2 kCompares(
      R"(__CUDA_ARCH\w*\s*\)?\s*[<>=]|[<>=]\s*\(?\s*__CUDA_ARCH|__CUDA_ARCH_\w*SPECIFIC)",
      RE2::Latin1);
  static const RE2 kForHost(
      R"(!\s*defined\W*__CUDA_ARCH__|defined\W*__CUDA_ARCH__.*__CUDA_ARCH__\s*\)?\s*<[^>]*$|__CUDA_ARCH__\s*\)?\s*(>|==|!=)\s*0\b)",
      RE2::Latin1);
  return RE2::PartialMatch(conditional.text, kCompares) &&
         !RE2::PartialMatch(conditional.text, kForHost);
}

// A function's body by lines, apart for the host and for its `__device__` lambdas.
struct SplitBody {
  LinesOfCode on_host;
  LinesOfCode on_device;
};

SplitBody split_body(Tokens body, bool is_device_code) {
  SplitBody split;
  std::size_t lambda_end = 0;
  for (std::size_t at = 0; at < body.size(); ++at) {
    if (body[at] == "device" && at > 2 && body[at - 3] == "__attribute__" && at >= lambda_end) {
      const auto open = std::find(body.begin() + static_cast<std::ptrdiff_t>(at), body.end(), "{");
      lambda_end = closing_bracket(body, open - body.begin());
    }
    Tokens& line =
        (is_device_code || at < lambda_end ? split.on_device : split.on_host)[body[at].line];
    if (line.empty() || line.data() + line.size() == &body[at])
      line = Tokens(line.empty() ? &body[at] : line.data(), line.size() + 1);
  }
  return split;
}

// By the kernel's name, the `<<<` or the runtime's function that launches it.
std::multimap<std::string_view, const Token*> launches_in(Tokens body) {
  std::multimap<std::string_view, const Token*> launches;
  for (std::size_t at = 1; at + 2 < body.size(); ++at) {
    const Token& token = body[at];
    if (token.text.starts_with("cudaLaunch") && contains(token.text, "Kernel"))
      launches.emplace(token.text, &token);
    if (token != "<" || body[at + 1] != "<" || body[at + 2] != "<" || body[at - 1] == "operator")
      continue;
    std::size_t name = at - 1;
    for (int angles = 0; name > 0 && (angles > 0 || !body[name].is_word()); --name)
      angles += static_cast<int>(body[name] == ">") - static_cast<int>(body[name] == "<");
    launches.emplace(body[name].text, &token);
  }
  return launches;
}

bool has_effect(Tokens line) {
  if (line[0] == "using" || line[0] == "typedef" || line[0] == "static_assert") return false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const bool calls = line[at] == "(" && at > 0 && (line[at - 1].is_word() || line[at - 1] == ">");
    if (calls || line[at] == "=" || line[at] == "return" || line[at] == "throw") return true;
  }
  return false;
}

class ArchReadFinder {
 public:
  ArchReadFinder(const Outline& host, const Outline& device, const std::string& arch,
                 const ArchConditional& conditional_at)
      : host_(host),
        device_(device),
        arch_(arch),
        conditional_at_(conditional_at),
        values_(host, device) {}

  std::vector<ArchRead> find() {
    for (const Definition& function : device_.definitions()) {
      if (function.kind != Definition::Kind::function) continue;
      const Definition* partner = PassValues::partner_of(function, device_, host_);
      const bool is_device_code = may_run_on_device(function);
      if (!is_device_code) find_dropped_code(function, partner);
      if (partner != nullptr) find_values(*partner, function, is_device_code);
    }
    for (const HostRead& read : host_reads_) judge(read);
    return std::move(found_);
  }

 private:
  struct HostRead {
    const Definition* function;
    const Token* use;
    TwoValues values;
  };

  // An earlier declaration may be the one that says so.
  bool may_run_on_device(const Definition& function) const {
    if (function.is_for_device || function.is_kernel || function.is_constexpr) return true;
    return std::ranges::any_of(device_.named(function.name), [&](const Definition* each) {
      return each->kind == Definition::Kind::prototype && each->scope == function.scope &&
             (each->is_for_device || each->is_kernel);
    });
  }

  void add(ArchRead read, const Definition& function, const Location& use,
           const Directive& conditional) {
    read.function = function.full_name();
    read.arch = arch_;
    read.use.place = use;
    read.conditional.place = conditional.location;
    found_.push_back(std::move(read));
  }

  bool is_launched_by_host(std::string_view kernel) const {
    return std::ranges::any_of(host_.definitions(), [&](const Definition& each) {
      return each.kind == Definition::Kind::function && launches_in(each.body).contains(kernel);
    });
  }

  void find_dropped_code(const Definition& function, const Definition* partner) {
    // Its callers stand under the same conditional, or there are none.
    if (partner == nullptr && (function.is_internal || function.is_vague)) return;
    LinesOfCode dropped = split_body(function.body, false).on_host;
    if (partner != nullptr) {
      for (const Token& token : partner->body) dropped.erase(token.line);
    }
    if (dropped.empty()) return;
    for (const auto& [kernel, launch] : launches_in(function.body)) {
      const Location place = device_.place_of(*launch);
      const auto conditional = dropped.contains(place.line) ? conditional_at_(place) : std::nullopt;
      if (!conditional || (!picks_a_generation(*conditional) && is_launched_by_host(kernel)))
        continue;
      const bool has_fallback = partner != nullptr && launches_in(partner->body).size() >=
                                                          launches_in(function.body).size();
      add({.kind = has_fallback ? ArchRead::Kind::statement : ArchRead::Kind::launch,
           .subject = std::string(kernel)},
          function, place, *conditional);
      return;
    }
    if (partner == nullptr) return;
    for (const auto& [number, line] : dropped) {
      const Location place = device_.place_of(line[0]);
      const auto conditional = has_effect(line) ? conditional_at_(place) : std::nullopt;
      if (!conditional || !picks_a_generation(*conditional)) continue;
      add({.kind = ArchRead::Kind::statement, .subject = function.full_name()}, function, place,
          *conditional);
      return;
    }
  }

  template <class Note>
  void read_lines(const Definition& function, const LinesOfCode& on_host,
                  const LinesOfCode& on_device, const Note& note) {
    for (const auto& [number, line] : on_host) {
      if (line[0] == "static_assert") continue;
      for (std::size_t at = 0; at < line.size(); ++at) {
        if (auto values = values_.of_word(function, line, at)) note(line[at], *values);
      }
      const auto twin = on_device.find(number);
      if (twin == on_device.end()) continue;
      if (auto values = values_.of_line(line, twin->second, function.scope))
        note(*values->origin, *values);
    }
  }

  // A kernel's head counts too, for its __launch_bounds__.
  void find_values(const Definition& function, const Definition& on_device, bool is_device_code) {
    const SplitBody host =
        split_body(is_device_code ? function.whole : function.body, is_device_code);
    const SplitBody device =
        split_body(is_device_code ? on_device.whole : on_device.body, is_device_code);
    read_lines(function, host.on_device, device.on_device,
               [&](const Token& /*use*/, const TwoValues& values) {
                 read_by_device_.emplace(values.name, values.on_host, values.on_device);
               });
    read_lines(function, host.on_host, device.on_host,
               [&](const Token& use, const TwoValues& values) {
                 host_reads_.push_back({&function, &use, values});
               });
  }

  void judge(const HostRead& read) {
    const TwoValues& values = read.values;
    const bool launches = !launches_in(read.function->body).empty();
    const bool sizes_a_launch =
        launches && read_by_device_.contains({values.name, values.on_host, values.on_device});
    // A copy of __CUDA_ARCH__ that is 0 for the host.
    const bool is_arch_number = launches &&
                                values.on_device == std::to_string(10 * arch_named(arch_).sm) &&
                                values.on_host == "0";
    const std::optional<Directive> conditional = conditional_at_(host_.place_of(*values.origin));
    if (!conditional || !(picks_a_generation(*conditional) || is_arch_number ||
                          (sizes_a_launch && !values.is_flag)))
      return;
    const std::string& subject = values.name.empty() ? conditional->through : values.name;
    if (subject.empty()) return;
    add({.kind = ArchRead::Kind::value,
         .subject = subject,
         .host_value = values.on_host,
         .device_value = values.on_device,
         .sizes_a_launch = sizes_a_launch && picks_a_generation(*conditional)},
        *read.function, host_.place_of(*read.use), *conditional);
  }

  const Outline& host_;
  const Outline& device_;
  const std::string& arch_;
  const ArchConditional& conditional_at_;
  PassValues values_;
  std::set<std::tuple<std::string, std::string, std::string>> read_by_device_;
  std::vector<HostRead> host_reads_;
  std::vector<ArchRead> found_;
};

}  // namespace

std::vector<ArchRead> find_arch_reads(const Outline& host, const Outline& device,
                                      const std::string& arch,
                                      const ArchConditional& conditional_at) {
  return ArchReadFinder(host, device, arch, conditional_at).find();
}

}  // namespace cuda_doctor
