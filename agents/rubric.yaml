# What the critic scores from 0 to 10, for each kind of request. No world passes with a score under the pass mark.
pass_mark: 5
text:
  prompt_fidelity: Is it the place that was asked for, with everything that was asked for, in the right numbers?
  spatial_relations: Does each thing stand where the request says, on something, and facing the way it would be used?
  layout: Would a person arrange the place like this, with room to walk?
image:
  prompt_fidelity: Does it have the rooms and things that the user's picture and words show?
  layout_correspondence: Are they arranged as in the user's picture?
  style: Is it the same kind of place, with a like look as far as simple shapes allow?
edit:
  completeness: Was every part of the change made?
  coherence: Is everything else as it was before, and does the change fit in?
  layout: Would a person arrange the place like this, with room to walk?
