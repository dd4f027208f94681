; run: @f(1.0, 2.0) == 3.0
define float @f(float %x, float %y) {
  %r = fadd nnan float %x, %y
  ret float %r
}
