; Stubs with promises to keep, each in a function that counts on them.
; run: @ranged(1)
; run: @ranged(poison)
; run: @floats(-0.0)
; run: @floats(nan)
; run: @pointers(@own+4)
; run: @outputs()
; run: @allocates(24)
; run: @loops()
; run: @loops()
; run: @externals()
; run: @unwinds(3)
; run: @library(-2.5)

%Pair = type { i32, ptr }

@own = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@count = external global i32
@link = external global ptr
@format = private constant [4 x i8] c"%d\0A\00"

declare noundef range(i32 10, 13) i32 @digit(i32)
declare i32 @any(i32)
declare noundef nofpclass(nan inf zero nnorm) float @positive(float)
declare noundef nonnull align 256 dereferenceable(2000) ptr @area()
declare ptr @same(ptr returned)
declare i32 @sum(ptr) memory(argmem: read) nounwind willreturn
declare void @make(ptr sret(%Pair))
declare void @fill(ptr initializes((4, 8)))
declare noalias ptr @obtain(i64) allockind("alloc,zeroed") allocsize(0) "alloc-family"="own"
declare void @release(ptr allocptr) allockind("free") "alloc-family"="own"
declare i1 @more()
declare void @use(i32)
declare void @stop() noreturn
declare i32 @personality(...)
declare double @floor(double)
declare double @fabs(double)
declare ptr @fopen(ptr, ptr)
declare i32 @printf(ptr, ...)

define i32 @ranged(i32 %x) {
  %a = call i32 @digit(i32 %x)
  %b = call noundef i32 @any(i32 1), !range !{i32 -3, i32 -1}
  %r = add i32 %a, %b
  ret i32 %r
}

define float @floats(float %x) {
  %computed = fadd float %x, %x
  %r = call float @positive(float %computed)
  ret float %r
}

define i32 @pointers(ptr %p) {
  %area = call ptr @area()
  %last = getelementptr inbounds i8, ptr %area, i64 1996
  %before = load i32, ptr %last
  store i32 5, ptr %last
  %q = call ptr @same(ptr %p)
  store i32 %before, ptr %q
  %first = call i32 @sum(ptr @own)
  store i32 9, ptr @own
  %second = call i32 @sum(ptr @own)
  %r = xor i32 %first, %second
  ret i32 %r
}

define i32 @outputs() {
  %pair = alloca %Pair
  %words = alloca [2 x i32]
  call void @make(ptr sret(%Pair) %pair)
  call void @fill(ptr %words)
  %member = getelementptr %Pair, ptr %pair, i32 0, i32 1
  %pointer = load ptr, ptr %member, !noundef !{}
  %behind = load i32, ptr %pointer
  %place = getelementptr i32, ptr %words, i32 1
  %word = load i32, ptr %place, !noundef !{}
  %r = add i32 %behind, %word
  ret i32 %r
}

define i8 @allocates(i64 %size) {
  %block = call ptr @obtain(i64 %size)
  %last = getelementptr i8, ptr %block, i64 23
  %r = load i8, ptr %last
  call void @release(ptr %block)
  ret i8 %r
}

define i32 @loops() {
entry:
  br label %again
again:
  %rounds = phi i32 [ 0, %entry ], [ %next, %again ]
  %next = add i32 %rounds, 1
  %one = call i1 @more()
  %other = call i1 @more()
  %alike = icmp eq i1 %one, %other
  br i1 %alike, label %again, label %done
done:
  ret i32 %next
}

define i32 @externals() {
  %pointer = load ptr, ptr @link
  store i32 40, ptr @count
  %behind = load i32, ptr %pointer
  call void @use(i32 %behind)
  %r = load i32, ptr @count
  ret i32 %r
}

define i32 @unwinds(i32 %x) personality ptr @personality {
entry:
  %r = invoke i32 @digit(i32 %x) to label %returned unwind label %caught
returned:
  ret i32 %r
caught:
  %exception = landingpad { ptr, i32 } cleanup
  %file = call ptr @fopen(ptr null, ptr null)
  call void @stop()
  resume { ptr, i32 } %exception
}

define i32 @library(double %x) {
  %low = call double @floor(double %x)
  %size = call double @fabs(double %low)
  %r = fptosi double %size to i32
  %printed = call i32 (ptr, ...) @printf(ptr @format, i32 %r)
  ret i32 %r
}
