#include "logs/gather/tone.h"

#include <algorithm>

#include "logs/gather/line_index.h"

namespace cuda_doctor::logs {
namespace {

constexpr int kCarryOnLines = 2;
constexpr int kProbeResultLines = 5;

// Maven and Airflow give one level to all that a child prints, so there the level means nothing.
bool is_relayed(Excerpt& excerpt, const std::string& level) {
  for (int offset = -kNearLines; offset <= kNearLines; ++offset) {
    const Line* line = excerpt.at(offset);
    if (!line || !found(level, line->prefix)) continue;
    const LineKind kind = kind_of(line->text);
    if (kind == LineKind::wrapper || is_build_error(kind) ||
        found(catalog().marks.own_error, line->text)) {
      return true;
    }
  }
  return false;
}

// Whether the passage is a warning or a remark. Build tools pass on a compiler's errors as remarks.
bool is_muted(const Passage& passage, LineKind kind, bool in_build) {
  const Marks& marks = catalog().marks;
  const Line& line = passage.line();
  if (kind_of(line.text) == LineKind::notice) return true;
  if (found(marks.own_error, line.text)) return false;
  if (kind == LineKind::notice) return !is_relayed(passage.excerpt, marks.warning_level);
  if (in_build) return false;
  return found(marks.info_level, line.text) ||
         (found(marks.info_level, line.prefix) && !is_relayed(passage.excerpt, marks.info_level));
}

bool carries_on(const Passage& passage) {
  return found(catalog().marks.carries_on,
               passage.excerpt.joined(passage.span.first, passage.span.last + kCarryOnLines, '\n'));
}

// Something is missing, but the line does not call that an error, and the program prints more.
bool may_be_optional(const Passage& passage, LineKind kind, const Signature& signature) {
  return signature.muted == Strength::aside && signature.stage >= Stage::load &&
         kind < LineKind::failure && !found(catalog().marks.own_error, passage.line().text) &&
         passage.excerpt.at(passage.span.last + kCarryOnLines + 1);
}

}  // namespace

Strength strength_in(const Passage& passage, LineKind kind, const Signature& signature) {
  if (signature.strength >= Strength::warning || is_build_error(kind)) return signature.strength;
  const bool in_build = signature.stage == Stage::compile || signature.stage == Stage::link;
  if (is_muted(passage, kind, in_build)) return std::max(signature.strength, signature.muted);
  if (in_build) return signature.strength;
  if (!carries_on(passage)) {
    return may_be_optional(passage, kind, signature)
               ? std::max(signature.strength, Strength::likely)
               : signature.strength;
  }
  // Who asks why a program fell back from the GPU wants this answer.
  const bool about_gpu = passage.says(catalog().marks.about_gpu);
  if (!about_gpu && found(catalog().marks.own_error, passage.line().text))
    return signature.strength;
  return std::max(signature.strength,
                  std::min(signature.muted, about_gpu ? Strength::warning : Strength::aside));
}

bool is_probe(const Passage& passage) {
  const Marks& marks = catalog().marks;
  Excerpt& excerpt = passage.excerpt;
  return (found(marks.probe_start, excerpt.joined(-kProbeResultLines, -1, '\n')) &&
          found(marks.probe_result, excerpt.joined(1, kProbeResultLines, '\n'))) ||
         (passage.says(marks.probe) &&
          found(marks.probe_context, excerpt.joined(-kNearLines, kNearLines, '\n')));
}

}  // namespace cuda_doctor::logs
