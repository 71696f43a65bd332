#include "finding/rule_id.h"

#include <mutex>
#include <set>
#include <string>

namespace cuda_doctor {

RuleId RuleId::from_report(std::string_view text) {
  static std::mutex mutex;
  static std::set<std::string> texts;
  const std::lock_guard lock(mutex);
  return RuleId(*texts.emplace(text).first);
}

}  // namespace cuda_doctor
