; lockstep 1
; language: llvm
; A lane that is only copied joins a sum that has ninf.
; known: llvm:O3,cpu=x86-64-v3,interpret
; versions: 22
; fails: wrong-code
; blame: slp-vectorizer
; run: @f(@in, 0, 0), @out = [-inf, 3.0], nothing else
@in = global [2 x double] [double 0.0, double 0xFFF0000000000000], align 16
@out = global [2 x double] zeroinitializer, align 16

define void @f(ptr %p, i1 %c, i1 %d) {
  %x = load double, ptr %p, align 8
  %q = getelementptr i8, ptr %p, i64 8
  %y = load double, ptr %q, align 8
  %sum = fadd ninf double %x, 3.0
  %first = select i1 %d, double 5.0, double %sum
  %second = select i1 %c, double 7.0, double %y
  store double %second, ptr @out, align 8
  store double %first, ptr getelementptr (i8, ptr @out, i64 8), align 8
  ret void
}
