; run: @dead_slot(0) == 7
; run: @first_difference(0) == 1
; run: @invoked(4) == 5
; run: @by_value() == 1

@abc = constant [4 x i8] c"abc\00"
@one = global i32 1

declare i32 @memcmp(ptr, ptr, i64)
declare i32 @personality(...)

; A load outside a slot's lifetime gives poison, and is not undefined.
define i32 @dead_slot(i1 %c) {
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(i64 4, ptr %slot)
  call void @llvm.lifetime.end.p0(i64 4, ptr %slot)
  %v = load i32, ptr %slot
  %r = select i1 %c, i32 %v, i32 7
  ret i32 %r
}

define i1 @first_difference(i8 %c) {
  %buffer = alloca [4 x i8]
  store i8 %c, ptr %buffer
  %order = call i32 @memcmp(ptr %buffer, ptr @abc, i64 4)
  %r = icmp slt i32 %order, 0
  ret i1 %r
}

define fastcc i32 @next(i32 %x) {
  %r = add i32 %x, 1
  ret i32 %r
}

define i32 @invoked(i32 %x) personality ptr @personality {
  %r = invoke fastcc i32 @next(i32 %x) to label %done unwind label %failed
done:
  ret i32 %r
failed:
  %exception = landingpad {ptr, i32} cleanup
  resume {ptr, i32} %exception
}

define void @spoil(ptr byval(i32) %p) {
  store i32 2, ptr %p
  ret void
}

define i32 @by_value() {
  call void @spoil(ptr byval(i32) @one)
  %r = load i32, ptr @one
  ret i32 %r
}
