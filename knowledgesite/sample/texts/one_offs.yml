findings: []
remarks: []
