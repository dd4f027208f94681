; run: @f(3.0, 4.0) == 7.0
define float @f(float %x, float %y) {
  %r = fadd reassoc float %x, %y
  ret float %r
}
