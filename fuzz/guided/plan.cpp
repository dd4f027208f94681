#include "fuzz/guided/plan.h"

#include "oracle/system/wire.h"

template <> struct lockstep::oracle::wire::Fields<lockstep::fuzz::KeptCase> {
  static auto of(auto &kept) { return std::tie(kept.path, kept.text); }
};

template <> struct lockstep::oracle::wire::Fields<lockstep::fuzz::Errand> {
  static auto of(auto &errand) {
    return std::tie(errand.kind, errand.slot, errand.note, errand.parent, errand.donor,
                    errand.blocks, errand.functions, errand.isForScouts);
  }
};

template <> struct lockstep::oracle::wire::Fields<lockstep::fuzz::Plan> {
  static auto of(auto &plan) {
    return std::tie(plan.profile, plan.weights, plan.slots, plan.errands);
  }
};

namespace lockstep::fuzz {

std::string encodePlan(const Plan &plan) { return oracle::wire::encode(plan); }

Plan decodePlan(std::string_view steering) {
  return steering.empty() ? Plan() : oracle::wire::Reader(steering).next<Plan>();
}

} // namespace lockstep::fuzz
