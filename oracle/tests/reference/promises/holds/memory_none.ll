; run: @f(0) == 9
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16

define i32 @f(i1 %c) memory(none) {
  %own = alloca i32
  store i32 9, ptr %own
  %q = select i1 %c, ptr @g, ptr %own
  %r = load i32, ptr %q
  ret i32 %r
}
