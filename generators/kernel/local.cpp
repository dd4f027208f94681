#include "generators/kernel/local.h"

namespace lockstep::generators {

Local::Local(Scribe &scribe, Form form, Value initial)
    : scribe_(&scribe), type_(scribe.writer.typeOf(initial)) {
  if (form == Form::Raw) {
    slot_ = scribe.builder.slot(type_);
  } else {
    variable_ = scribe.builder.createVariable(type_);
  }
  set(initial);
}

Value Local::get() const {
  return slot_ ? scribe_->builder.load(type_, slot_) : scribe_->builder.get(variable_);
}

void Local::set(Value value) const {
  if (slot_) {
    scribe_->builder.store(value, slot_);
    return;
  }
  scribe_->builder.set(variable_, value);
  // The phis that use it are not there until the function ends.
  scribe_->writer.markUsed(value);
}

} // namespace lockstep::generators
