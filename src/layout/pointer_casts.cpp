#include "layout/pointer_casts.h"

#include <algorithm>

namespace cuda_doctor {
namespace {

// Where bytes are: in a record (its index), in raw memory, or one of these.
constexpr int kUnknownPlace = kNoRecord;
constexpr int kDeviceOnly = -3;

constexpr int kMaxExpressionDepth = 100;

struct Operand {
  TypeUse type;
  int place = kUnknownPlace;   // of the operand itself
  int target = kUnknownPlace;  // of what it points to, whatever it was cast to since
  int pointee = kNoRecord;     // the record that it pointed to before any cast
};

Operand operand_of(const TypeUse& type, int place) {
  Operand operand{type, place};
  const bool to_record = type.kind == TypeUse::Kind::record && type.pointers + (type.rank > 0) == 1;
  if (to_record) operand.pointee = type.record;
  if (type.rank > 0) {
    operand.target = place;
  } else if (type.pointers > 0 || (type.kind == TypeUse::Kind::integer && type.size == 8)) {
    operand.target = to_record ? type.record : PointerCast::kRawMemory;
  }
  return operand;
}

Operand dereferenced(Operand pointer) {
  if (pointer.type.rank > 0) {
    --pointer.type.rank;
  } else if (pointer.type.pointers > 0) {
    --pointer.type.pointers;
  }
  return operand_of(pointer.type, pointer.target);
}

// Lowered code is fully parenthesised, so an expression is understood by its leading operand.
class CastFinder {
 public:
  CastFinder(Tokens body, const Declarations& globals, DeclarationParser& parser,
             const LoweredSource& source)
      : tokens_(body), globals_(globals), parser_(parser), source_(source), partner_(body.size()) {
    std::vector<std::size_t> open;
    for (std::size_t at = 0; at < body.size(); ++at) {
      partner_[at] = at;
      if (body[at] == "(" || body[at] == "[") open.push_back(at);
      if ((body[at] == ")" || body[at] == "]") && !open.empty()) {
        partner_[open.back()] = at;
        open.pop_back();
      }
    }
  }

  std::vector<PointerCast> find(const Declaration& function) {
    for (const Declaration& parameter : function.parameters) {
      locals_[parameter.name] = operand_of(parameter.type, kUnknownPlace);
    }
    for (std::size_t at = 1; at + 2 < tokens_.size(); ++at) {
      const bool starts_statement = is(at - 1, "{") || is(at - 1, ";") || is(at - 1, "}");
      if (starts_statement && parser_.starts_type(tokens_[at])) {
        declare_local(at);
      } else if (is(at + 1, "=") && !is(at - 1, ".") && !is(at - 1, "->")) {
        follow_assignment(at);
      } else if (is_cast(at)) {
        note_cast(at);
      } else if (is(at, "memcpy") || is(at, "__builtin_memcpy")) {
        note_copy(at + 1);
      }
    }
    for (PointerCast& cast : casts_) cast.function = function.name;
    return std::move(casts_);
  }

 private:
  bool is(std::size_t at, std::string_view text) const {
    return at < tokens_.size() && tokens_[at] == text;
  }

  bool is_cast(std::size_t at) const {
    return is(at, "(") && partner_[at] > at + 1 && parser_.starts_type(tokens_[at + 1]);
  }

  TypeUse type_of_cast(std::size_t at) {
    return parser_.parse(tokens_.subspan(at + 1, partner_[at] - at - 1)).type;
  }

  void declare_local(std::size_t at) {
    const Tokens rest = tokens_.subspan(at);
    const Declaration local =
        parser_.parse({rest.begin(), std::find(rest.begin(), rest.end(), ";")});
    locals_[local.name] = operand_of(local.type, kDeviceOnly);
  }

  void follow_assignment(std::size_t at) {
    const auto local = locals_.find(tokens_[at].text);
    if (local == locals_.end() || local->second.type.pointers == 0) return;
    at += 2;
    const Operand assigned = unary(at, 0);
    if (assigned.target == kUnknownPlace) return;
    local->second.target = assigned.target;
    if (local->second.type.record == kNoRecord) local->second.pointee = assigned.pointee;
  }

  void note(int record, int source) {
    if (record == kNoRecord || record == source) return;
    if (source != kUnknownPlace && source != kDeviceOnly) casts_.push_back({record, source});
  }

  void note_cast(std::size_t at) {
    const TypeUse type = type_of_cast(at);
    if (type.record == kNoRecord || type.pointers == 0) return;
    at = partner_[at] + 1;
    const Operand operand = unary(at, 0);
    if (operand.pointee != type.record) note(type.record, operand.target);
  }

  void note_copy(std::size_t open) {
    std::size_t at = open + 1;
    const Operand to = unary(at, 0);
    while (at < partner_[open] && !is(at, ",")) at = partner_[at] + 1;
    const Operand from = unary(++at, 0);
    if (to.pointee == from.pointee) return;
    note(to.pointee, from.target);
    note(from.pointee, to.target);
  }

  Operand unary(std::size_t& at, int depth) {
    if (at >= tokens_.size() || depth > kMaxExpressionDepth) return {};
    if (is(at, "*")) return dereferenced(unary(++at, depth + 1));
    if (is(at, "&")) {
      Operand object = unary(++at, depth + 1);
      const int record = object.type.is_record_value() ? object.type.record : kNoRecord;
      ++object.type.pointers;
      object.type.rank = 0;
      return {object.type, kUnknownPlace, object.place, record};
    }
    if (is_cast(at)) {
      const TypeUse type = type_of_cast(at);
      at = partner_[at] + 1;
      Operand operand = unary(at, depth + 1);
      operand.type = type;
      return operand;
    }
    return with_suffixes(is(at, "(") ? parenthesised(at, depth) : named(at), at);
  }

  Operand parenthesised(std::size_t& at, int depth) {
    std::size_t start = at + 1;
    for (std::size_t inner = start; inner < partner_[at]; inner = partner_[inner] + 1) {
      if (is(inner, ",") || is(inner, "?")) start = inner + 1;
    }
    at = partner_[at] + 1;
    return unary(start, depth + 1);
  }

  Operand named(std::size_t& at) {
    const std::string_view name = tokens_[at++].text;
    if (const auto local = locals_.find(name); local != locals_.end()) return local->second;
    const auto global = globals_.find(name);
    if (global == globals_.end()) return {};
    const Declaration& declared = global->second;
    if (!declared.is_function) {
      return operand_of(declared.type, declared.is_shared ? kDeviceOnly : PointerCast::kRawMemory);
    }
    Operand result = operand_of(declared.type, kDeviceOnly);
    const bool allocates = name == "malloc" || name.starts_with("_Znw") || name.starts_with("_Zna");
    if (allocates) result.target = kDeviceOnly;
    return result;
  }

  Operand with_suffixes(Operand operand, std::size_t& at) {
    while (at + 1 < tokens_.size()) {
      if (is(at, "[") || is(at, "->")) operand = dereferenced(operand);
      if (is(at, "[") || is(at, "(")) {
        at = partner_[at] + 1;
      } else if (is(at, ".") || is(at, "->")) {
        const int place = operand.place == kDeviceOnly ? kDeviceOnly : operand.type.record;
        const TypeUse* type = member_type(operand.type.record, tokens_[at + 1].text, 0);
        operand = type != nullptr ? operand_of(*type, place) : Operand();
        at += 2;
      } else {
        break;
      }
    }
    return operand;
  }

  const TypeUse* member_type(int record, std::string_view name, int depth) const {
    if (record == kNoRecord || depth > kMaxExpressionDepth) return nullptr;
    for (const LoweredField& field : source_.structs[record].fields) {
      if (field.name == name) return &field.type;
      if (!field.name.empty()) continue;
      if (const TypeUse* type = member_type(field.type.record, name, depth + 1)) return type;
    }
    return nullptr;
  }

  Tokens tokens_;
  const Declarations& globals_;
  DeclarationParser& parser_;
  const LoweredSource& source_;
  std::vector<std::size_t> partner_;  // of an opening bracket, the closing one; else itself
  std::unordered_map<std::string_view, Operand> locals_;
  std::vector<PointerCast> casts_;
};

}  // namespace

std::vector<PointerCast> find_pointer_casts(const Declaration& function, Tokens body,
                                            const Declarations& globals, DeclarationParser& parser,
                                            const LoweredSource& source) {
  return CastFinder(body, globals, parser, source).find(function);
}

}  // namespace cuda_doctor
