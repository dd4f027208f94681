; lockstep 1
; language: llvm
; A guaranteed tail call to a function that needs more stack never stores the argument that goes there.
; known: llvm-22:O2,noopt
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; run: @f(5) == 5

define tailcc i64 @last(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g) noinline {
  ret i64 %g
}

define tailcc i64 @f(i64 %x) {
  %r = musttail call tailcc i64 @last(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 %x)
  ret i64 %r
}
