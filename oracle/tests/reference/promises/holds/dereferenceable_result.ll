; run: @f() == 1
@g = global i32 1

define dereferenceable(4) ptr @place() {
  ret ptr @g
}

define i32 @f() {
  %p = call ptr @place()
  %r = load i32, ptr %p
  ret i32 %r
}
