from django import template

from knowledgesite.web.outcomes import drawing

register = template.Library()
register.filter("column_backdrop", drawing.column_backdrop)
register.filter("column_marks", drawing.column_marks)
register.filter("mix_bar", drawing.mix_bar)
register.filter("count_cells", drawing.count_cells)
