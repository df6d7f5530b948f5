"""Drawing frames with OpenGL, one texture to a tile."""

import ctypes
from collections import OrderedDict
from typing import Any

from baserate.experiments.figures.shapes import PAPER, Frame, Tile
from baserate.experiments.window.drawing.picture import paint

_MOST_TILES = 64


class Textures:
    """Keeps the tiles used last, up to an eighth of a screenful, so that memory stays level."""

    def __init__(self, gl: Any) -> None:
        self._gl = gl
        self._names: OrderedDict[Tile, int] = OrderedDict()

    def draw(self, frame: Frame) -> None:
        gl, (width, height) = self._gl, frame.size_px
        gl.glUseProgram(0)
        for feature in (gl.GL_SCISSOR_TEST, gl.GL_DEPTH_TEST, gl.GL_BLEND):
            gl.glDisable(feature)
        gl.glViewport(0, 0, width, height)
        gl.glClearColor(*(channel / 255 for channel in PAPER), 1)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)
        for matrix in (gl.GL_MODELVIEW, gl.GL_PROJECTION):
            gl.glMatrixMode(matrix)
            gl.glLoadIdentity()
        gl.glOrtho(0, width, height, 0, -1, 1)
        gl.glActiveTexture(gl.GL_TEXTURE0)
        gl.glEnable(gl.GL_TEXTURE_2D)
        gl.glColor4f(1, 1, 1, 1)
        for placed in frame.tiles:
            self._bind(placed.tile)
            gl.glBegin(gl.GL_QUADS)
            for u, v in ((0, 0), (0, 1), (1, 1), (1, 0)):
                gl.glTexCoord2f(u, v)
                gl.glVertex2f(placed.x + u * placed.tile.width, placed.y + v * placed.tile.height)
            gl.glEnd()
        gl.glDisable(gl.GL_TEXTURE_2D)
        # PsychoPy's flip draws a transparent point, which would show without blending.
        gl.glEnable(gl.GL_BLEND)
        self._evict(in_use=len({placed.tile for placed in frame.tiles}), pixels=width * height // 8)

    def _bind(self, tile: Tile) -> None:
        gl = self._gl
        if tile in self._names:
            self._names.move_to_end(tile)
            gl.glBindTexture(gl.GL_TEXTURE_2D, self._names[tile])
            return
        name = gl.GLuint()
        gl.glGenTextures(1, ctypes.byref(name))
        self._names[tile] = name.value
        gl.glBindTexture(gl.GL_TEXTURE_2D, name)
        for direction in (gl.GL_TEXTURE_MIN_FILTER, gl.GL_TEXTURE_MAG_FILTER):
            gl.glTexParameteri(gl.GL_TEXTURE_2D, direction, gl.GL_NEAREST)
        gl.glPixelStorei(gl.GL_UNPACK_ALIGNMENT, 4)
        pixels = paint(tile).tobytes("raw", "RGBX")  # converting first would make another copy
        size = (tile.width, tile.height)
        gl.glTexImage2D(
            gl.GL_TEXTURE_2D, 0, gl.GL_RGB8, *size, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels
        )

    def _evict(self, in_use: int, pixels: int) -> None:
        while len(self._names) > in_use and (
            len(self._names) > _MOST_TILES
            or sum(tile.width * tile.height for tile in self._names) > pixels
        ):
            _, name = self._names.popitem(last=False)
            self._gl.glDeleteTextures(1, ctypes.byref(self._gl.GLuint(name)))
