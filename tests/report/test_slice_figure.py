import io

import numpy as np
from PIL import Image

from transportnn import load_problem
from transportnn.report.slices import draw_slice
from transportnn.study.slices import Slice


def test_the_caption_stays_inside_the_figure_however_many_inputs_there_are():
    problem, nodes = load_problem("random-field"), np.linspace(0, 1, 4)
    plane = Slice((1, 1, *[-0.98765] * 16), (1, 0), nodes, nodes, np.eye(4), np.zeros((4, 4)))
    pixels = np.asarray(Image.open(io.BytesIO(draw_slice(problem, plane))))
    assert (pixels[:, :10] == 255).all() and (pixels[:, -10:] == 255).all()
