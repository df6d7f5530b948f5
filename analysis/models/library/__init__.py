"""The bundled models. Each file gives a family's equations, and lists its models in `MODELS`.

The equations share this notation:

    i, k, e   count cues, diseases and exemplars (the cases that occur in training)
    x[i]      is 1 if cue i is present, and else 0. The cues are the symptoms and a bias cue.
    t[k]      is 1 for the disease that the feedback names, and else 0
    W[k,i]    is the association from cue i to disease k, which starts at 0
    o[k]      is the output for disease k
    p[k]      is the probability of choosing disease k
    N(g)      is the norm (sum_i g[i]^P)^(1/P). The nearer P is to 1, the more cues compete.

A model predicts a trial before it learns from it, and learns only if there is feedback. With K
diseases, the lapse rate then turns every model's p into (1 - lapse) p + lapse / K.
"""
