; run: @f(1) == 7
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16

declare ptr @malloc(i64)

define noalias ptr @make(i1 %c) {
  %new = call ptr @malloc(i64 4)
  %r = select i1 %c, ptr %new, ptr @g
  ret ptr %r
}

define i8 @f(i1 %c) {
  call ptr @make(i1 %c)
  ret i8 7
}
