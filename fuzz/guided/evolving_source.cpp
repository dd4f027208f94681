#include "fuzz/guided/evolving_source.h"

#include "backend/ir/try.h"
#include "fuzz/guided/errands.h"

#include <algorithm>

namespace lockstep::fuzz {

Result<oracle::SourcedCase> EvolvingSource::make(uint64_t position,
                                                 std::string_view steering) const {
  const Plan plan = decodePlan(steering);
  const auto errand = std::ranges::find(plan.errands, position % plan.slots, &Errand::slot);
  if (errand != plan.errands.end()) {
    // The offset keeps this stream apart from those of the other sources.
    generators::Random random(seed_ + 3, shard_.indexAt(position));
    const oracle::Profile avoided = LOCKSTEP_TRY(generated_->profileAt(position, plan.profile));
    if (std::optional<oracle::SourcedCase> made =
            runErrand(*errand, avoided, generated_->admitsLlvm(), random)) {
      if (errand->kind == Errand::Kind::Neighbours && !made->subject.llvm) {
        auto drawn = made->subject.drawn;
        generated_->decorate(*made, random);
        made->subject.drawn = std::move(drawn);
      }
      return std::move(*made);
    }
  }
  return others_->make(position, steering);
}

} // namespace lockstep::fuzz
