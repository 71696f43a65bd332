#include "definitions/host_bodies.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "util/matches.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

using DumpLines = std::span<const std::string_view>;

// Numbers the names in the order in which they come.
class LocalNumbers {
 public:
  std::string number_of(std::string_view name) {
    return fmt::format("%{}", numbers_.try_emplace(name, numbers_.size()).first->second);
  }

 private:
  std::map<std::string_view, std::size_t> numbers_;
};

// gcc passes a result through a temporary unless it knows that the callee cannot throw, which
// depends on what else the file defines.
std::deque<std::string> without_result_copies(DumpLines lines) {
  static const RE2 kCopy(R"( *(.+) = (D\.\d+);)", RE2::Latin1);
  std::deque<std::string> merged;
  for (const std::string_view line : lines) {
    std::string target;
    std::string temporary;
    const bool is_copy = RE2::FullMatch({line.data(), line.size()}, kCopy, &target, &temporary);
    if (is_copy && !merged.empty() && merged.back().starts_with(temporary + " = ")) {
      merged.back().replace(0, temporary.size(), target);
    } else {
      merged.emplace_back(trim(line));
    }
  }
  return merged;
}

// `lines` start with the signature and the declarations of the locals.
std::string normal_gimple(DumpLines lines) {
  static const RE2 kDeclared(R"(([\w.]+)(?:\[\d*\])*(?:[,);]| \[value-expr))", RE2::Latin1);
  static const RE2 kPiece(R"(("(?:[^"\\]|\\.)*"|->\w+|<bb \d+>|[\w.]+|\S))", RE2::Latin1);
  static const RE2 kTemporary(R"(_\d+|\w*\.\d+(_\d+)?|L\d+|\._anon_\d+|<bb \d+>)", RE2::Latin1);
  std::set<std::string_view> declared;
  LocalNumbers locals;
  std::string text;
  bool in_code = false;
  const std::deque<std::string> statements = without_result_copies(lines);
  for (const std::string_view line : statements) {
    in_code = in_code || contains(line, "<bb ");
    if (!in_code)
      for_each_match(line, kDeclared, [&](std::string_view /*whole*/, std::string_view name) {
        declared.insert(name);
      });
    if (!in_code || contains(line, "{CLOBBER") || line.starts_with("//")) continue;
    int skipped = 0;
    for_each_match(line, kPiece, [&](std::string_view /*whole*/, std::string_view piece) {
      // The line number follows, after a comma.
      if (is_source_path(piece)) skipped = 3;
      if (skipped-- > 0) return;
      const bool is_local =
          declared.contains(piece) || RE2::FullMatch({piece.data(), piece.size()}, kTemporary);
      text.append(is_local ? locals.number_of(piece) : std::string(piece)).append(" ");
    });
  }
  return text;
}

std::map<std::string, Digest> gimple_digests(DumpLines lines) {
  static const RE2 kHead(R"(;; Function .* \(\*?([\w.$]+), funcdef_no=.*)", RE2::Latin1);
  std::map<std::string, Digest> digests;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    std::string symbol;
    if (!line->starts_with(";; F") ||
        !RE2::FullMatch({line->data(), line->size()}, kHead, &symbol) ||
        symbol.starts_with("_ZNSt"))
      continue;
    const auto open = std::find(line, lines.end(), "{");
    const auto close = std::find(open, lines.end(), "}");
    if (close == lines.end()) break;
    digests[symbol] = digest_of(normal_gimple({open - 1, close}));
    line = close;
  }
  return digests;
}

std::map<std::string, Digest> llvm_digests(DumpLines lines) {
  static const RE2 kString(R"((@[\w.]+) = private .* c(".*").*)", RE2::Latin1);
  static const RE2 kHead(R"(define [^@]*@([\w.$]+)\(.*)", RE2::Latin1);
  static const RE2 kPiece(R"((%"[^"]*"|[@%#!][\w.]+|;.*|[\w.]+|\S))", RE2::Latin1);
  std::map<std::string, std::string, std::less<>> strings;
  std::map<std::string, Digest> digests;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    const re2::StringPiece head(line->data(), line->size());
    std::string name;
    if (std::string value; RE2::FullMatch(head, kString, &name, &value))
      strings[name] = is_source_path(value) ? "" : value;
    if (!RE2::FullMatch(head, kHead, &name)) continue;
    LocalNumbers locals;
    std::string text;
    while (line + 1 != lines.end() && *++line != "}") {
      for_each_match(*line, kPiece, [&](std::string_view /*whole*/, std::string_view piece) {
        if (contains("#!;", piece.substr(0, 1))) return;
        const auto string = strings.find(piece);
        text.append(string != strings.end()  ? string->second
                    : piece.starts_with('%') ? locals.number_of(piece)
                                             : std::string(piece))
            .append(" ");
      });
    }
    digests[name] = digest_of(text);
  }
  return digests;
}

// `_ZZ`, the holder's symbol without its `_Z`, `E`, and the local name.
std::optional<std::string> holder_of(const std::string& symbol,
                                     const std::map<std::string, Digest>& digests) {
  if (!symbol.starts_with("_ZZ")) return std::nullopt;
  const std::size_t start = symbol.find_first_not_of('Z', 1);
  for (std::size_t end = symbol.find('E', start); end != std::string::npos;
       end = symbol.find('E', end + 1)) {
    if (std::string holder = "_Z" + symbol.substr(start, end - start); digests.contains(holder))
      return holder;
  }
  return std::nullopt;
}

}  // namespace

std::vector<SharedFunction> shared_host_functions(const std::vector<FunctionType>& used,
                                                  const Outline& outline, TextDigests& digests,
                                                  const Outline::OwnFile& own_file) {
  std::map<const Definition*, std::map<Digest, Digest>> texts;
  for (const FunctionType& function : used) {
    const std::optional<std::string> file = own_file(function.file);
    if (!file || function.name == "main") continue;
    const std::vector<const Definition*> candidates = outline.functions_at({*file, function.line});
    auto named = std::ranges::find_if(
        candidates, [&](const Definition* each) { return contains(function.name, each->name); });
    // The symbol of a constructor or an operator need not spell its name.
    if (named == candidates.end() && candidates.size() == 1) named = candidates.begin();
    if (named == candidates.end()) continue;
    // The host has only a stand-in for a kernel or a function of the device's.
    const Definition& definition = **named;
    if (definition.is_internal || definition.is_kernel ||
        (definition.is_for_device && !definition.is_for_host))
      continue;
    texts[&definition][digest_of_symbol(function.name)] = digests.of(definition);
  }
  std::vector<SharedFunction> functions;
  for (const auto& [definition, instances] : texts) {
    SharedFunction& function = functions.emplace_back(SharedFunction{
        definition->full_name(), outline.place_of(*definition->anchor), "", definition->is_vague});
    for (const auto& [symbol, text] : instances) function.instances.push_back({symbol, text});
  }
  return functions;
}

std::vector<SharedBody> compiled_bodies(std::string_view dump, bool is_clang) {
  const std::vector<std::string_view> lines = split_lines(dump);
  const std::map<std::string, Digest> digests =
      is_clang ? llvm_digests(lines) : gimple_digests(lines);
  std::map<Digest, Digest> codes;
  for (const auto& [symbol, digest] : digests)
    codes[digest_of_symbol(holder_of(symbol, digests).value_or(symbol))] += digest;
  std::vector<SharedBody> bodies;
  bodies.reserve(codes.size());
  for (const auto& [symbol, code] : codes)
    bodies.push_back(
        {symbol, 0, (digest_of(std::to_string(code)) & ~Digest{1}) | (is_clang ? 1 : 0)});
  return bodies;
}

}  // namespace cuda_doctor
