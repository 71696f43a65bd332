#include "layout/comparison.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "layout/device_layouts.h"
#include "layout/difference.h"
#include "layout/hazards.h"
#include "layout/pointees.h"
#include "layout/type_key.h"
#include "layout/type_names.h"

namespace cuda_doctor {
namespace {

bool is_floating(const TypeUse& type) {
  return type.kind == TypeUse::Kind::floating || type.kind == TypeUse::Kind::long_double;
}

class SideComparer {
 public:
  SideComparer(const HostTypes& host, DeviceSide& device, const std::vector<LambdaSite>& sites)
      : host_(host),
        source_(device.lowered),
        pairing_(pair_types(host, device, sites)),
        verdicts_(pairing_.pairs.size()) {}

  Comparison run(Thoroughness thoroughness, const MeasuringCompiler& compile) {
    measure(thoroughness, compile);
    for (std::size_t index = 0; index < verdicts_.size(); ++index) judge(index);
    check_parameter_sizes();

    Comparison result{std::move(pairing_.differing_scalars), std::move(pairing_.kernels),
                      std::move(pairing_.host_only_kernels)};
    for (const std::string& what : pairing_.unpaired) {
      result.gaps.push_back({what, "its host and device declarations could not be paired"});
    }
    for (std::size_t index = 0; index < verdicts_.size(); ++index) {
      Verdict& verdict = *verdicts_[index];
      const CrossingType& type = verdict.type;
      if (!verdict.is_known && !type.holds_differing_type) {
        result.gaps.push_back({type.name, why_unknown(index)});
      } else if (!verdict.is_empty) {
        result.classes.push_back(host_class(pairing_.pairs[index], result.types.size()));
        result.types.push_back(std::move(verdict.type));
      }
    }
    return result;
  }

 private:
  struct Verdict {
    CrossingType type;
    bool is_known = true;
    bool is_empty = false;
  };

  const Record& device_record(const TypePair& pair) const { return source_.graph[pair.device]; }

  HostClass host_class(const TypePair& pair, std::size_t type) const {
    if (!pair.is_closure) return {type, static_cast<int>(pair.host - host_.graph.data())};
    // nvcc's wrapper is a renamed copy; clang's closure is the host's own class.
    const Record* held = is_lambda_wrapper(*pair.host)
                             ? &*std::ranges::find(host_.graph, pair.host->name, &Record::name)
                             : pair.host;
    return {type, static_cast<int>(held - host_.graph.data()), pair.host->fields};
  }

  bool is_empty(const TypePair& pair) const {
    return is_empty_record(host_.graph, *pair.host) &&
           is_empty_record(source_.graph, device_record(pair));
  }

  // Lowered code spells __int128 as long long, and leaves out empty [[no_unique_address]] members
  // together with the room that they take.
  bool is_lowered_faithfully(const Record& host, const Record& device) const {
    return std::ranges::none_of(host.fields, [&](const Field& field) {
      const TypeUse& type = field.type;
      if (type.is_scalar() && type.pointers == 0)
        return type.size == 16 && type.kind != TypeUse::Kind::long_double;
      return !field.name.empty() && type.is_record_value() &&
             is_empty_record(host_.graph, host_.graph[type.record]) &&
             std::ranges::count(device.fields, field.name, &Field::name) == 0;
    });
  }

  bool is_lowered_faithfully(std::size_t index) const {
    const TypePair& pair = pairing_.pairs[index];
    return is_lowered_faithfully(*pair.host, device_record(pair)) &&
           std::ranges::all_of(pair.parts,
                               [&](std::size_t part) { return is_lowered_faithfully(part); });
  }

  bool holds_packed_part(std::size_t index) const {
    return std::ranges::any_of(pairing_.pairs[index].parts, [&](std::size_t part) {
      return source_.structs[pairing_.pairs[part].device].is_packed || holds_packed_part(part);
    });
  }

  void predict() {
    std::map<int, std::int64_t> sizes;
    for (const auto& [index, layout] : measured_) sizes[pairing_.pairs[index].device] = layout.size;
    LayoutPredictor predictor(source_, pairing_.builtins, sizes);
    certainty_.clear();
    for (const TypePair& pair : pairing_.pairs) {
      const Certainty certainty = predictor.predict(pair.device);
      certainty_.push_back(
          is_lowered_faithfully(*pair.host, device_record(pair)) ? certainty : Certainty::unknown);
    }
  }

  void measure(Thoroughness thoroughness, const MeasuringCompiler& compile) {
    if (source_.is_laid_out) return certainty_.assign(pairing_.pairs.size(), Certainty::plain);
    predict();
    LayoutQuestions questions(pairing_, host_.graph, source_);
    bool needs_parameter_sizes = false;
    for (std::size_t index = 0; index < pairing_.pairs.size(); ++index) {
      const TypePair& pair = pairing_.pairs[index];
      if (is_empty(pair)) continue;
      const bool looks_alike = !first_difference(layout_of(host_.graph, *pair.host),
                                                 layout_of(source_.graph, device_record(pair)));
      const bool settled = thoroughness == Thoroughness::doubtful_types &&
                           certainty_[index] == Certainty::plain && looks_alike;
      if (settled || questions.ask_about(index, thoroughness == Thoroughness::every_type_in_full)) {
        continue;
      }
      const bool is_unknown = certainty_[index] == Certainty::unknown;
      if ((is_unknown || holds_packed_part(index)) && is_lowered_faithfully(index))
        questions.ask_about_replica(index);
      needs_parameter_sizes = needs_parameter_sizes || is_unknown;
    }
    if (questions.measurement().empty() && !needs_parameter_sizes) return;
    if (const std::optional<std::string> ptx = compile(questions.measurement(), failure_)) {
      measured_ = questions.layouts_in(*ptx);
      parameter_sizes_ = parameter_sizes(*ptx);
      predict();
    }
  }

  Layout host_layout(const TypePair& pair) const {
    Layout layout = layout_of(host_.graph, *pair.host);
    const std::string& tag = source_.structs[pair.device].tag;
    if (host_.constants.empty()) return layout;
    const auto constant = [&](const std::string& name) {
      return host_.constants.contains(name) ? host_.constants.at(name) : -1;
    };
    layout.alignment = std::max<std::int64_t>(0, constant(HostQuestions::alignment_name(tag)));
    for (FlatMember& member : flat_members(host_.graph, *pair.host)) {
      member.bit_offset = 8 * constant(HostQuestions::offset_name(tag, member.name));
      if (member.bit_offset >= 0) layout.members.push_back(member_of(host_.graph, member));
    }
    return layout;
  }

  std::optional<std::string> difference(const TypePair& pair, const CrossingType& type) const {
    std::map<std::string, const Field*> on_host;
    std::map<std::string, const Field*> on_device;
    for (const FlatMember& member : flat_members(host_.graph, *pair.host))
      on_host[member.name] = member.field;
    for (const FlatMember& member : flat_members(source_.graph, device_record(pair))) {
      on_device[member.name] = member.field;
    }
    const auto is_read = [&](const Member& member) {
      return pair.is_closure || source_.uses_member(on_host[member.name]->name);
    };
    if (auto moved = first_difference(type.host, type.device, is_read)) return moved;
    for (const Member& member : type.host.members) {
      if (!on_device.contains(member.name)) {
        if (pair.is_closure) return member.name;
        continue;
      }
      const TypeUse& stored = on_host[member.name]->type;
      const TypeUse& read = on_device[member.name]->type;
      if (stored.pointers > 0 && is_read(member)) {
        // Two classes are paired, and judged by themselves.
        const bool are_paired = stored.record != kNoRecord && read.record != kNoRecord;
        const Member* other = find_member(type.device, member.name);
        if (!are_paired && other != nullptr && pointees_differ(member, *other)) return member.name;
      }
      const bool both_scalars =
          stored.is_scalar() && read.is_scalar() && stored.pointers + read.pointers == 0;
      const bool reinterpreted = is_floating(stored) != is_floating(read) ||
                                 (stored.rank > 0 && stored.size != read.size && stored.size != 16);
      if (both_scalars && reinterpreted && is_read(member)) return member.name;
    }
    return std::nullopt;
  }

  CrossingType describe(const TypePair& pair) const {
    const Record& device = device_record(pair);
    CrossingType type{bounded_name(pair.host->name), spelling_of(device.name), device.location};
    if (pair.is_closure) type.name = kClosureName;
    type.path = pair.path;
    type.key = type_key(pair.host->name, host_.enumerators);
    type.is_library = !pair.is_closure && is_library_name(pair.host->name, pair.host->in_own_file);
    type.is_own_parameter = pair.is_own_parameter;
    type.host = host_layout(pair);
    type.host_use_unseen = pair.from_cast;
    type.hazards = hazards_of(host_.graph, *pair.host);
    if (source_.structs[pair.device].is_packed) type.hazards.push_back(Hazard::packing);
    return type;
  }

  const Verdict& judge(std::size_t index) {
    if (verdicts_[index]) return *verdicts_[index];
    const TypePair& pair = pairing_.pairs[index];
    verdicts_[index] = Verdict{describe(pair), true, is_empty(pair)};
    Verdict& verdict = *verdicts_[index];
    if (verdict.is_empty) return verdict;
    CrossingType& type = verdict.type;
    const bool is_measured = measured_.contains(index);
    type.device = is_measured ? measured_.at(index) : layout_of(source_.graph, device_record(pair));
    if (is_empty_record(source_.graph, device_record(pair)))
      type.device.size = std::max<std::int64_t>(1, type.device.size);
    // Where measuring failed, as when nvcc hangs on a type, a prediction is no substitute.
    const Certainty needed = failure_.empty() ? Certainty::likely : Certainty::plain;
    // A spread base that was not recognised would hide its members from the comparison.
    const bool is_understood =
        std::ranges::all_of(device_record(pair).fields, [](const Field& field) {
          return field.role == Field::Role::member || field.type.pointers + field.type.size == 0;
        });
    verdict.is_known = is_understood && (is_measured || certainty_[index] <= needed);
    if (const auto member = verdict.is_known ? difference(pair, type) : std::nullopt) {
      type.differs = true;
      type.first_different_member = *member;
    }
    for (const std::size_t part : pair.parts) {
      const CrossingType& held = judge(part).type;
      type.holds_differing_type =
          type.holds_differing_type || held.differs || held.holds_differing_type;
    }
    // The prediction rests on the parts' sizes and alignments, which packing leaves in doubt.
    if (type.differs && !is_measured && !type.holds_differing_type && holds_doubtful_part(index)) {
      type.differs = verdict.is_known = false;
      type.first_different_member.clear();
    }
    return verdict;
  }

  bool holds_doubtful_part(std::size_t index) const {
    return holds_packed_part(index) || holds_unknown_type(index);
  }

  bool holds_unknown_type(std::size_t index) const {
    return !verdicts_[index]->is_known ||
           std::ranges::any_of(pairing_.pairs[index].parts,
                               [&](std::size_t part) { return holds_unknown_type(part); });
  }

  // The PTX gives the true size of a parameter even where nothing can name its type.
  void check_parameter_sizes() {
    for (const ValueParameter& parameter : pairing_.value_parameters) {
      const auto sizes = parameter_sizes_.find(parameter.kernel);
      if (sizes == parameter_sizes_.end() || parameter.position >= sizes->second.size()) continue;
      Verdict& verdict = *verdicts_[parameter.pair];
      const std::int64_t size = sizes->second[parameter.position];
      if (!holds_unknown_type(parameter.pair) || size == verdict.type.host.size) continue;
      verdict.type.device = {size};
      verdict.type.differs = verdict.is_known = true;
    }
  }

  std::string why_unknown(std::size_t index) const {
    if (!failure_.empty()) return "measuring it on the device failed: " + failure_;
    return fmt::format("it could not be named or measured in device code; it is reached by {}",
                       fmt::join(pairing_.pairs[index].path, ", "));
  }

  const HostTypes& host_;
  LoweredSource& source_;
  Pairing pairing_;
  std::vector<Certainty> certainty_;
  std::map<std::size_t, Layout> measured_;
  std::map<std::string, std::vector<std::int64_t>> parameter_sizes_;
  std::string failure_;
  std::vector<std::optional<Verdict>> verdicts_;
};

}  // namespace

Comparison list_kernels(const HostTypes& host, DeviceSide& device,
                        const std::vector<LambdaSite>& sites) {
  Pairing pairing = pair_types(host, device, sites);
  return {.kernels = std::move(pairing.kernels),
          .host_only_kernels = std::move(pairing.host_only_kernels)};
}

Comparison compare_sides(const HostTypes& host, DeviceSide& device,
                         const std::vector<LambdaSite>& sites, Thoroughness thoroughness,
                         const MeasuringCompiler& compile) {
  return SideComparer(host, device, sites).run(thoroughness, compile);
}

}  // namespace cuda_doctor
