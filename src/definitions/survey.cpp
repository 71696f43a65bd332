#include "definitions/survey.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "definitions/values.h"
#include "layout/declarations.h"

namespace cuda_doctor {
namespace {

// An entry is a name's digest, a bit for a class, and a meaning's digest. A collision costs a
// compile.
constexpr int kMeaningBits = 22;
constexpr Digest kClassBit = Digest{1} << kMeaningBits;
constexpr Digest kMeaningMask = kClassBit - 1;

Digest survey_entry(std::string_view name, Digest meaning, bool is_class) {
  return (digest_of(name) & ~(kClassBit | kMeaningMask)) | (is_class ? kClassBit : 0) |
         (meaning & kMeaningMask);
}

// Tells overloads apart, whatever the parameters are called.
std::string overload_key(const Definition& function) {
  std::string key = function.full_name();
  for (Tokens parameter : split_tokens(function.parameters, ",")) {
    const std::vector<Tokens> declared = split_tokens(parameter, "=");
    if (declared.empty()) continue;
    parameter = declared[0];
    const bool is_named = parameter.size() > 1 && parameter.back().is_word() &&
                          parameter[parameter.size() - 2] != "::" &&
                          parameter[parameter.size() - 2] != "const";
    for (const Token& token : parameter.first(parameter.size() - (is_named ? 1 : 0)))
      key.append(" ").append(token.text);
    key += ',';
  }
  return key;
}

std::string arithmetic_spelling(const std::optional<ScalarType>& type) {
  // A pointer to bytes may stand for any.
  if (!type || (type->size == 1 && type->pointers > 0)) return "";
  const std::string stars(type->pointers, '*');
  if (type->is_floating && type->size > 2) return (type->size == 4 ? "float" : "double") + stars;
  // Files without CUDA's headers keep a `half` in an integer.
  return fmt::format("{}{}", type->size == 2 ? "16 bits" : fmt::format("int{}", 8 * type->size),
                     stars);
}

bool conflict(const std::vector<Digest>& left, const std::vector<Digest>& right) {
  return !std::ranges::includes(left, right) && !std::ranges::includes(right, left);
}

}  // namespace

std::vector<CSignature> c_signatures_of(const Outline& outline, bool is_c) {
  std::vector<CSignature> signatures;
  for (const Definition& function : outline.definitions()) {
    const bool is_function = function.kind == Definition::Kind::function;
    if (!is_function && function.kind != Definition::Kind::prototype) continue;
    if (!(is_c || function.has_c_linkage) || function.is_internal || function.is_vague) continue;
    CSignature signature{function.name, outline.place_of(*function.anchor), {}, is_function};
    for (const Tokens parameter : split_tokens(function.parameters, ","))
      signature.parameters.push_back(
          arithmetic_spelling(scalar_type_of(outline, parameter, function.scope)));
    if (std::ranges::count(signature.parameters, "") < std::ssize(signature.parameters))
      signatures.push_back(std::move(signature));
  }
  return signatures;
}

std::vector<Digest> survey_of(const Outline& outline, TextDigests& digests, bool is_c) {
  std::set<Digest> entries;
  for (const Definition& definition : outline.definitions()) {
    if (definition.is_internal) continue;
    if (definition.kind == Definition::Kind::type) {
      entries.insert(survey_entry(definition.full_name(), digests.of(definition), true));
    } else if (definition.kind == Definition::Kind::function && definition.name != "main") {
      entries.insert(survey_entry(overload_key(definition), digests.of(definition), false));
    }
  }
  for (const CSignature& signature : c_signatures_of(outline, is_c)) {
    const Digest parameters = digest_of(fmt::format("{}", fmt::join(signature.parameters, ",")));
    entries.insert(survey_entry("C " + signature.name, parameters, false));
  }
  return {entries.begin(), entries.end()};
}

std::set<std::size_t> files_in_dispute(const std::vector<SurveyedFile>& files) {
  // A name has several meanings in one file where it is specialised.
  std::map<Digest, std::map<std::vector<Digest>, std::vector<std::size_t>>> files_by_meanings;
  for (std::size_t index = 0; index < files.size(); ++index) {
    std::map<Digest, std::vector<Digest>> meanings;
    for (const Digest entry : *files[index].survey) {
      const Digest flags = (entry & kClassBit) != 0 ? files[index].layout_flags : 0;
      meanings[entry & ~kMeaningMask].push_back((entry ^ flags) & kMeaningMask);
    }
    for (auto& [name, all] : meanings) {
      std::ranges::sort(all);
      files_by_meanings[name][std::move(all)].push_back(index);
    }
  }
  std::set<std::size_t> disputed;
  for (const auto& [name, variants] : files_by_meanings) {
    for (const auto& variant : variants) {
      const auto conflicts = [&](const auto& other) {
        return conflict(variant.first, other.first);
      };
      if (std::ranges::any_of(variants, conflicts))
        disputed.insert(variant.second.begin(), variant.second.end());
    }
  }
  return disputed;
}

}  // namespace cuda_doctor
